/** Runs skopeo for any user, with or without a login session. */
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { withScratch } from "../../common/paths";
import { type Result, type RunOptions, tryRun } from "../host/run";

/**
 * After `su`, the first place where skopeo looks for a password is under a folder of root's, and it gives up although
 * it needs none. It then gets an empty session folder, and so goes on to the logins in the user's home.
 */
export async function trySkopeo(args: string[], options: RunOptions = {}): Promise<Result> {
  const { XDG_RUNTIME_DIR: session } = process.env;
  const logins = session ? join(session, "containers") : `/run/containers/${process.getuid?.()}`;
  const isClosed = await stat(join(logins, "auth.json")).then(
    () => false,
    ({ code }: NodeJS.ErrnoException) => code === "EACCES",
  );
  if (!isClosed) return tryRun("skopeo", args, options);
  return withScratch((empty) =>
    tryRun("skopeo", args, { ...options, env: { ...options.env, XDG_RUNTIME_DIR: empty } }),
  );
}
