/** The kernel's own locks: one ends with its holder, however that dies, and lasts while the holder sleeps. */
import { spawnSync } from "node:child_process";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { LabError } from "../../common/errors";
import { cancellation, pause } from "./wait";

type Release = () => void;
type Mode = "exclusive" | "shared";

/** Takes the lock, unless another caller, in any process, has it. The file is made if need be, and stays. */
export function tryLock(path: string, mode: Mode = "exclusive"): Release | undefined {
  mkdirSync(dirname(path), { recursive: true });
  const file = openSync(path, "a");
  // The lock belongs to the open file, which this process keeps after flock has ended.
  const { status, error, stderr } = spawnSync("flock", ["--nonblock", `--${mode}`, "3"], {
    stdio: ["ignore", "ignore", "pipe", file],
  });
  if (status === 0) return () => closeSync(file);
  closeSync(file);
  if (status === 1) return undefined;
  throw new LabError(`Could not lock ${path}: ${error?.message ?? stderr}`);
}

/** Waits for the lock, and runs the work under it. */
export async function withLock<T>(path: string, work: () => Promise<T>, mode?: Mode): Promise<T> {
  for (;;) {
    cancellation.signal.throwIfAborted();
    const release = tryLock(path, mode);
    if (release) return work().finally(release);
    await pause(0.3);
  }
}
