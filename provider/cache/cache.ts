import { existsSync, readdirSync, statSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { z } from "zod";
import { entryName, slugOf } from "../../common/artefact";
import { readJson } from "../../common/json";
import { cachePath } from "../../common/paths";
import { withLock } from "../host/lock";

/** The names in a folder, which may not exist yet. */
export function namesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder) : [];
}

export function sizeOf(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}

export function hasEntry(entry: string): boolean {
  return [`${entry}.json`, entry].every((name) => existsSync(cachePath("artefacts", name)));
}

export function isCached(name: string, recipe: unknown): boolean {
  return hasEntry(entryName(name, recipe));
}

/** The lock to hold while making, replacing or removing the entry. Its file is never deleted. */
export function lockOf(entry: string): string {
  return cachePath("locks", entry);
}

const EntryRecord = z.object({ name: z.string(), recipe: z.unknown().optional() });

export function recordOf(entry: string): z.infer<typeof EntryRecord> | undefined {
  return EntryRecord.safeParse(readJson(cachePath("artefacts", `${entry}.json`))).data;
}

/** A recipe may hold a URL with a token. Only that of an unpacked archive, a list that starts with its path, is kept. */
async function writeRecord(entry: string, name: string, recipe: unknown): Promise<void> {
  const record = { name, recipe: Array.isArray(recipe) ? recipe : undefined };
  await writeFile(cachePath("artefacts", `${entry}.json`), JSON.stringify(record));
}

/** An older cache's records hold their whole recipe. This takes it out before a record goes to other people. */
export async function cleanRecord(entry: string): Promise<void> {
  const record = recordOf(entry);
  if (record?.recipe !== undefined) await writeRecord(entry, record.name, record.recipe);
}

/** Whether we made, or began to make, an entry of this name. The cache may be a folder that has other files too. */
export function isOurEntry(entry: string): boolean {
  const slug = /^([a-z0-9.-]+)-[0-9a-f]{16}$/.exec(entry)?.[1];
  if (!slug) return false;
  return existsSync(lockOf(entry)) || slugOf(recordOf(entry)?.name ?? "") === slug;
}

/** The caller must hold the lock. The record goes first, so that half a folder never counts. */
export async function clearEntry(entry: string): Promise<void> {
  for (const name of [`${entry}.json`, entry]) await rm(cachePath("artefacts", name), { recursive: true, force: true });
}

export function forget(entry: string): Promise<void> {
  return withLock(lockOf(entry), () => clearEntry(entry));
}

/**
 * The folder made from this recipe, made now if need be, or if it is no longer `current`. It counts only once its
 * `.json` record is beside it, so an interrupted or refused result is never taken for a finished one.
 */
export async function cached(
  name: string,
  recipe: unknown,
  make: (folder: string) => Promise<void>,
  current: () => boolean = () => true,
): Promise<string> {
  const entry = entryName(name, recipe);
  const folder = cachePath("artefacts", entry);
  if (hasEntry(entry) && current()) return folder;
  await withLock(lockOf(entry), async () => {
    if (hasEntry(entry) && current()) return;
    await clearEntry(entry);
    await mkdir(folder, { recursive: true });
    try {
      await make(folder);
    } catch (error) {
      await clearEntry(entry);
      throw error;
    }
    await writeRecord(entry, name, recipe);
  });
  return folder;
}
