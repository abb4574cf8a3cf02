/** Runs skopeo for any user, with or without a login session. */
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { withScratch } from "../../common/paths";
import { type Result, type RunOptions, tryRun } from "../host/run";

/** The first place where skopeo looks for a registry's password. */
function sessionLogins(): string {
  const { XDG_RUNTIME_DIR: session } = process.env;
  return join(session ? join(session, "containers") : `/run/containers/${process.getuid?.()}`, "auth.json");
}

/**
 * After `su`, that place is under a folder of root's, and skopeo gives up although it needs no password. It then gets
 * an empty session folder, and so goes on to the logins in the user's home.
 */
export async function trySkopeo(args: string[], options: RunOptions = {}): Promise<Result> {
  const isClosed = await stat(sessionLogins()).then(
    () => false,
    ({ code }: NodeJS.ErrnoException) => code === "EACCES",
  );
  if (!isClosed) return tryRun("skopeo", args, options);
  return withScratch((empty) =>
    tryRun("skopeo", args, { ...options, env: { ...options.env, XDG_RUNTIME_DIR: empty } }),
  );
}
