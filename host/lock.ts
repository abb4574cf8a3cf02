import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { lock } from "proper-lockfile";
import { cancellation, pause } from "./wait";

/** Runs the work while no other caller, in any process, holds this path. A dead holder's lock lapses. */
export async function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  await mkdir(dirname(path), { recursive: true });
  for (;;) {
    // The lock also lapses while the host sleeps. Work that is under way is then best finished.
    const release = await lock(path, { realpath: false, stale: 30_000, onCompromised: () => undefined }).catch(
      (error: NodeJS.ErrnoException) => (error.code === "ELOCKED" ? undefined : Promise.reject(error)),
    );
    if (release) {
      try {
        cancellation.signal.throwIfAborted();
        return await work();
      } finally {
        await release().catch(() => undefined);
      }
    }
    await pause(0.2);
  }
}
