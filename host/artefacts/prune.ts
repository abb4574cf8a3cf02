/** What the cache holds, and removing what nothing uses. */
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tryLock, withLock } from "../lock";
import { cachePath, sweepScratch } from "../paths";
import { tryRun } from "../run";
import { clearEntry, hasEntry, lockOf } from "./cache";
import { blobPath, blobsOf } from "./images";

export interface Entry {
  entry: string;
  name: string;
  /** An image's count its blobs, which others may share. */
  bytes: number;
  usedBy: string[];
}

function namesIn(folder: string): string[] {
  return existsSync(cachePath(folder)) ? readdirSync(cachePath(folder)) : [];
}

function recordOf(entry: string): { name?: string; recipe?: unknown } {
  try {
    return JSON.parse(readFileSync(cachePath("artefacts", `${entry}.json`), "utf8")) as object;
  } catch {
    return {};
  }
}

function blobSize(digest: string): number {
  return statSync(blobPath(digest), { throwIfNoEntry: false })?.size ?? 0;
}

/** Half-made entries are among them. `users` gives each one's entries. */
export async function listEntries(users: { name: string; entries: string[] }[]): Promise<Entry[]> {
  const names = [...namesIn("artefacts"), ...namesIn("partial")].map((name) => name.replace(/\.(json|headers)$/, ""));
  const entries: Entry[] = [];
  for (const entry of new Set(names.sort())) {
    const { name = entry, recipe } = recordOf(entry);
    const { stdout } = await tryRun("du", ["-scB1", "--", cachePath("artefacts", entry), cachePath("partial", entry)]);
    const bytes = blobsOf(cachePath("artefacts", entry)).reduce(
      (sum, blob) => sum + blobSize(blob),
      parseInt(stdout.trim().split("\n").at(-1) ?? "") || 0,
    );
    // An unpacked archive's recipe starts with the archive's path.
    const origin = Array.isArray(recipe) ? String(recipe[0]).split("/").at(-2) : undefined;
    const usedBy = users.filter((user) => user.entries.includes(origin ?? entry)).map((user) => user.name);
    entries.push({
      entry,
      name: hasEntry(entry) ? name : `${entry} (unfinished)`,
      bytes,
      usedBy: [...new Set(usedBy)],
    });
  }
  return entries;
}

/** Gives those that were removed. One that is being made just now stays. */
export async function removeEntries(entries: Entry[]): Promise<Entry[]> {
  const removed: Entry[] = [];
  for (const each of entries) {
    const release = tryLock(lockOf(each.entry));
    if (!release) continue;
    await clearEntry(each.entry)
      .then(() => rm(cachePath("partial", each.entry), { force: true }))
      .finally(release);
    removed.push(each);
  }
  await withLock(cachePath("locks/blobs"), async () => {
    const kept = new Set(namesIn("artefacts").flatMap((entry) => blobsOf(cachePath("artefacts", entry))));
    for (const name of namesIn("blobs/sha256")) if (!kept.has(`sha256:${name}`)) await rm(blobPath(`sha256:${name}`));
  });
  await sweepScratch();
  return removed;
}
