import { readFileSync, readlinkSync } from "node:fs";

/** The name of a process that still runs. */
export function processName(pid: number): string | undefined {
  try {
    const [, name, state] = /\((.*)\) (\S)/s.exec(readFileSync(`/proc/${pid}/stat`, "utf8")) ?? [];
    return state === "Z" ? undefined : name;
  } catch {
    return undefined;
  }
}

/** Process ids mean something only within this. */
export function pidNamespace(): string {
  return readlinkSync("/proc/self/ns/pid").replace(/\D/g, "");
}
