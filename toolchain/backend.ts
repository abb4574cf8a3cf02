import { randomBytes } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { homePath } from "../host/paths";
import type { Progress } from "../host/wait";
import type { Toolchain } from ".";

function isLoggedIn(): boolean {
  const file = join(process.env.PULUMI_HOME || join(homedir(), ".pulumi"), "credentials.json");
  return (
    Boolean(process.env.PULUMI_ACCESS_TOKEN) ||
    (existsSync(file) && /"current": *"[^"]/.test(readFileSync(file, "utf8")))
  );
}

/** Variables for a state folder and passphrase of our own, unless the user has a backend and the stack is not here. */
export function backendVariables(
  toolchain: Toolchain,
  project: string,
  stack: string,
  progress: Progress,
): Record<string, string> {
  const { PULUMI_BACKEND_URL, PULUMI_CONFIG_PASSPHRASE, PULUMI_CONFIG_PASSPHRASE_FILE } = process.env;
  const state = homePath("state");
  const url = `file://${state}`;
  const stackIsHere = existsSync(join(state, ".pulumi/stacks", project, `${stack}.json`));
  if (PULUMI_BACKEND_URL ? PULUMI_BACKEND_URL !== url : toolchain.origin === "user" && isLoggedIn() && !stackIsHere)
    return {};

  mkdirSync(state, { recursive: true, mode: 0o700 });
  const file = homePath("passphrase");
  const theirs = PULUMI_CONFIG_PASSPHRASE !== undefined || (PULUMI_CONFIG_PASSPHRASE_FILE ?? file) !== file;
  if (theirs) return { PULUMI_BACKEND_URL: url };
  if (!existsSync(file)) {
    progress(`Keeping Pulumi's state in ${state}, and its new passphrase beside it`);
    // It appears whole or not at all, and of two first runs only one makes it.
    const draft = `${file}.${process.pid}`;
    try {
      writeFileSync(draft, randomBytes(24).toString("hex"), { mode: 0o600 });
      linkSync(draft, file);
    } catch (error) {
      if (!existsSync(file)) throw error;
    } finally {
      rmSync(draft, { force: true });
    }
  }
  return { PULUMI_BACKEND_URL: url, PULUMI_CONFIG_PASSPHRASE_FILE: file };
}
