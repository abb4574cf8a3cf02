/** Reads the locks of a `file://` backend, and clears what a dead run has left there: its lock, and half-written files. */
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { homedir, hostname } from "node:os";
import { join } from "node:path";
import { readJson } from "../../common/json";
import { processName } from "../../common/processes";
import { shortName } from "../../common/stack-name";
import { pause } from "../../provider/host/wait";
import { commandOf, type RunNotice } from "../../provider/steps/running";
import { say } from "../invocation";
import { projectName } from "../project";
import { busy } from "../stack-lock";

/** Undefined for a backend that is no folder. */
export function folderOf(backend: string): string | undefined {
  return /^file:\/\/([^?]*)/.exec(backend)?.[1]?.replace(/^~/, homedir());
}

/**
 * Pulumi replaces a state file in one step, but rewrites the `.attrs` file beside it in place. A kill or a full disk
 * can leave that empty, and Pulumi then fails on the whole stack with `EOF`. It does not miss one that is gone.
 */
export function clearEmptyAttributes(backend: string): void {
  const root = folderOf(backend);
  if (root === undefined) return;
  for (const name of readdirSync(join(root, ".pulumi"), { recursive: true, encoding: "utf8" })) {
    const file = join(root, ".pulumi", name);
    if (name.endsWith(".attrs") && statSync(file, { throwIfNoEntry: false })?.size === 0) rmSync(file, { force: true });
  }
}

/** What Pulumi writes into a lock. */
interface Holder {
  pid: number;
  hostname: string;
  timestamp: string;
}

function lockFiles(root: string, stack: string): string[] {
  const folder = join(root, ".pulumi/locks/organization", projectName(), shortName(stack));
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

function isPulumi(pid: number): boolean {
  return processName(pid)?.includes("pulumi") ?? false;
}

/** Who has locked the stack in a `file://` backend: runs that live on this host, and other hosts. It changes nothing. */
export function lockHolders(backend: string, stack: string): { runs: RunNotice[]; otherHosts: string[] } {
  const root = folderOf(backend);
  const files = root === undefined ? [] : lockFiles(root, stack);
  const holders = files.flatMap((file) => readJson<Holder>(file) ?? []).filter(({ pid }) => pid);
  return {
    runs: holders
      .filter((holder) => holder.hostname === hostname() && isPulumi(holder.pid))
      .map(({ pid, timestamp }) => ({ command: commandOf(pid), since: new Date(timestamp).toISOString(), steps: [] })),
    otherHosts: holders.map((holder) => holder.hostname).filter((host) => host !== hostname()),
  };
}

/**
 * Removes the locks that dead runs have left in a `file://` backend, and refuses any other. False for another backend,
 * where a live run cannot be told from a dead one.
 */
export async function clearDeadLocks(backend: string, stack: string): Promise<boolean> {
  const root = folderOf(backend);
  if (root === undefined) return false;
  for (const file of lockFiles(root, stack)) {
    // A kill may have left a lock half written.
    const holder = readJson<Holder>(file);
    const age = Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (holder?.hostname && holder.hostname !== hostname()) {
      throw busy(stack, `A run on ${holder.hostname}`, `; or if it has died, run: pulumi cancel --stack ${stack}`);
    }
    if (holder?.pid && isPulumi(holder.pid)) throw busy(stack, `Pulumi (process ${holder.pid})`);
    // A lock that is being written just now will have its holder in a moment.
    if (!file.endsWith(".attrs") && !holder?.pid && age >= 0 && age < 2000) {
      await pause(2);
      return clearDeadLocks(backend, stack);
    }
    if (holder?.pid) say(`Removing the lock of a run that has died (process ${holder.pid})`);
    rmSync(file, { force: true });
  }
  return true;
}
