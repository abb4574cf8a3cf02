import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import { messageOf } from "../../common/errors";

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
export async function waitForAll<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

/** Such as `3m05s`, for a whole number of seconds. */
export function formatSeconds(seconds: number): string {
  return `${Math.floor(seconds / 60)}m${String(seconds % 60).padStart(2, "0")}s`;
}

/** Gives a function that tells the time since this call, such as `3m05s`. */
export function stopwatch(): () => string {
  const start = Date.now();
  return () => formatSeconds(Math.round((Date.now() - start) / 1000));
}

/** A progress line, or a function that gives one that changes. */
type Line = string | (() => string);

/** Repeats a progress line while the work runs, so that a long silence does not look like a hang. */
export async function withProgress<T>(progress: Progress, line: Line, work: () => Promise<T>): Promise<T> {
  const elapsed = stopwatch();
  const text = (): string => (typeof line === "string" ? line : line());
  progress(text());
  const timer = setInterval(() => progress(`${text()} [${elapsed()}]`), 20_000);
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

/** A wait that keeps finding news still ends after this many quiet periods' worth of time. */
export const MOST_QUIET_PERIODS = 6;

/**
 * Repeats a check for as long as there is progress, so that a slow machine gets the time that it needs. Progress is an
 * error that the check has not given before. After `quietSeconds` without any, the last error is the reason.
 */
export async function whileProgressing<T>(quietSeconds: number, check: () => Promise<T>, everySeconds = 2): Promise<T> {
  const seen = new Set<string>();
  const latest = Date.now() + MOST_QUIET_PERIODS * quietSeconds * 1000;
  let deadline = 0;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      const message = messageOf(error);
      if (!seen.has(message)) deadline = Math.min(Date.now() + quietSeconds * 1000, latest);
      seen.add(message);
      if (Date.now() >= deadline) throw error;
    }
    await pause(everySeconds);
  }
}
