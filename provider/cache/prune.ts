/** What the cache holds, and removing what nothing uses. */
import { existsSync, readdirSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { sweepSums } from "../../common/checksums";
import { cachePath, sweepScratch } from "../../common/paths";
import { tryLock } from "../host/lock";
import { tryRun } from "../host/run";
import { blobPath, blobsOf, noteOurBlobs, sweepBlobs } from "./blobs";
import { clearEntry, hasEntry, isOurEntry, lockOf, recordOf } from "./cache";
import type { User } from "./usage";

export interface Entry {
  entry: string;
  name: string;
  /** An image's size includes its layers, which other images may share. */
  bytes: number;
  usedBy: string[];
}

function namesIn(folder: string): string[] {
  return existsSync(cachePath(folder)) ? readdirSync(cachePath(folder)) : [];
}

function blobSize(digest: string): number {
  return statSync(blobPath(digest), { throwIfNoEntry: false })?.size ?? 0;
}

/** Our entries, the half-made ones too, and nothing else that is in their folders. */
export async function listEntries(users: User[]): Promise<Entry[]> {
  const names = [...namesIn("artefacts"), ...namesIn("partial")].map((name) => name.replace(/\.(json|headers)$/, ""));
  const entries: Entry[] = [];
  for (const entry of new Set(names.filter(isOurEntry).sort())) {
    const { name = entry, recipe } = recordOf(entry) ?? {};
    const { stdout } = await tryRun("du", ["-scB1", "--", cachePath("artefacts", entry), cachePath("partial", entry)]);
    const bytes = blobsOf(cachePath("artefacts", entry)).reduce(
      (sum, blob) => sum + blobSize(blob),
      parseInt(stdout.trim().split("\n").at(-1) ?? "") || 0,
    );
    // An unpacked archive's recipe starts with the archive's path.
    const origin = Array.isArray(recipe) ? String(recipe[0]).split("/").at(-2) : undefined;
    const usedBy = users.flatMap((user) => {
      if ("unreadable" in user) return `perhaps ${user.name}`;
      return user.entries.includes(origin ?? entry) ? user.name : [];
    });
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
    try {
      noteOurBlobs(blobsOf(cachePath("artefacts", each.entry)));
      await clearEntry(each.entry);
      for (const name of [each.entry, `${each.entry}.headers`]) await rm(cachePath("partial", name), { force: true });
    } finally {
      release();
    }
    removed.push(each);
  }
  await sweepBlobs();
  sweepSums();
  await sweepScratch();
  return removed;
}
