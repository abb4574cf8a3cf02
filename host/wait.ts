import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";

/** Aborting this ends every program and wait of this process. */
export const cancellation = new AbortController();
setMaxListeners(0, cancellation.signal);

/** Takes one line that says what long work is doing now. */
export type Progress = (message: string) => void;

export async function pause(seconds: number): Promise<void> {
  await setTimeout(seconds * 1000, undefined, { signal: cancellation.signal });
}

/** Asks until the answer is yes, and says whether it came in time. */
export async function waitFor(limitSeconds: number, ready: () => Promise<boolean>, everySeconds = 1): Promise<boolean> {
  const deadline = Date.now() + limitSeconds * 1000;
  while (!(await ready())) {
    if (Date.now() >= deadline) return false;
    await pause(everySeconds);
  }
  return true;
}

/** Like `Promise.all`, but a failure is thrown only when all the others have ended too. */
export async function allEnded<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

/** Gives a function that tells the time since this call, such as `3m05s`. */
export function stopwatch(): () => string {
  const start = Date.now();
  return () => {
    const seconds = Math.round((Date.now() - start) / 1000);
    return `${Math.floor(seconds / 60)}m${String(seconds % 60).padStart(2, "0")}s`;
  };
}

/** Repeats a progress line while the work runs, so that a long silence does not look like a hang. */
export async function withTicks<T>(progress: Progress, line: () => string, work: () => Promise<T>): Promise<T> {
  const elapsed = stopwatch();
  progress(line());
  const timer = setInterval(() => progress(`${line()} [${elapsed()}]`), 20_000);
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}

/** Repeats a check until it passes. When time is up, its last error is the reason. */
export async function eventually<T>(limitSeconds: number, check: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + limitSeconds * 1000;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() >= deadline) throw error;
    }
    await pause(1);
  }
}
