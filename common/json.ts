import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** Undefined for a text that is no JSON. The caller answers for the type. */
export function parseJson<T>(text: string): T | undefined {
  try {
    return JSON.parse(text) as T;
  } catch {
    return undefined;
  }
}

/** Undefined for a file that is missing, unreadable or damaged. */
export function readJson<T>(file: string): T | undefined {
  try {
    return parseJson(readFileSync(file, "utf8"));
  } catch {
    return undefined;
  }
}

/** Replaces the file in one step, so that no reader, kill or full disk meets half of it. */
export function writeJson(file: string, value: unknown): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.${process.pid}`, JSON.stringify(value), { flush: true });
  renameSync(`${file}.${process.pid}`, file);
}
