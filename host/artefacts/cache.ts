import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { digest } from "../../plan/digest";
import { withLock } from "../lock";
import { cachePath } from "../paths";

/** The name of an entry's folder, and with `.json` that of its record. */
export function entryName(name: string, recipe: unknown): string {
  return `${name.toLowerCase().replace(/[^a-z0-9.]+/g, "-")}-${digest(recipe)}`;
}

export function hasEntry(entry: string): boolean {
  return [`${entry}.json`, entry].every((name) => existsSync(cachePath("artefacts", name)));
}

export function isCached(name: string, recipe: unknown): boolean {
  return hasEntry(entryName(name, recipe));
}

/** Whoever makes, replaces or removes the entry holds this. */
export function lockOf(entry: string): string {
  return cachePath("locks", entry);
}

/** For the holder of its lock. The record goes first, so that half a folder never counts. */
export async function clearEntry(entry: string): Promise<void> {
  for (const name of [`${entry}.json`, entry]) await rm(cachePath("artefacts", name), { recursive: true, force: true });
}

export function forget(entry: string): Promise<void> {
  return withLock(lockOf(entry), () => clearEntry(entry));
}

/**
 * The folder made from this recipe, made now if need be. It counts only once its `.json` record is beside it,
 * so an interrupted or refused result is never taken for a finished one.
 */
export async function cached(name: string, recipe: unknown, make: (folder: string) => Promise<void>): Promise<string> {
  const entry = entryName(name, recipe);
  const folder = cachePath("artefacts", entry);
  if (hasEntry(entry)) return folder;
  await withLock(lockOf(entry), async () => {
    if (hasEntry(entry)) return;
    await clearEntry(entry);
    await mkdir(folder, { recursive: true });
    try {
      await make(folder);
    } catch (error) {
      await clearEntry(entry);
      throw error;
    }
    await writeFile(`${folder}.json`, JSON.stringify({ name, recipe }));
  });
  return folder;
}
