/** What the cache holds, and removing what nothing uses. */
import { rm } from "node:fs/promises";
import { sweepSums } from "../../common/checksums";
import { LabError } from "../../common/errors";
import { cachePath, sweepScratch } from "../../common/paths";
import { tryLock } from "../host/lock";
import { tryRun } from "../host/run";
import { blobPath, blobsOf, noteOurBlobs, sweepBlobs } from "./blobs";
import { clearEntry, hasEntry, isOurEntry, lockOf, namesIn, recordOf, sizeOf } from "./cache";
import type { CacheUser } from "./usage";

export interface Entry {
  entry: string;
  name: string;
  /** An image's size includes its layers, which other images may share. */
  bytes: number;
  usedBy: string[];
}

/** Our entries, the half-made ones too, and nothing else that is in their folders. */
export async function listEntries(users: CacheUser[]): Promise<Entry[]> {
  const files = [...namesIn(cachePath("artefacts")), ...namesIn(cachePath("partial"))];
  const names = files.map((name) => name.replace(/\.(json|headers)$/, ""));
  const entries: Entry[] = [];
  for (const entry of new Set(names.filter(isOurEntry).sort())) {
    const { name = entry, recipe } = recordOf(entry) ?? {};
    const { stdout } = await tryRun("du", ["-scB1", "--", cachePath("artefacts", entry), cachePath("partial", entry)]);
    const ownBytes = parseInt(stdout.trim().split("\n").at(-1) ?? "") || 0;
    const bytes = blobsOf(entry).reduce((sum, blob) => sum + sizeOf(blobPath(blob)), ownBytes);
    // An unpacked archive's recipe starts with the archive's path.
    const origin = Array.isArray(recipe) ? String(recipe[0]).split("/").at(-2) : undefined;
    const usedBy = users.flatMap((user) => {
      if ("unreadable" in user) return `perhaps ${user.name}`;
      return user.entries.includes(origin ?? entry) ? user.name : [];
    });
    const label = hasEntry(entry) ? name : `${entry} (unfinished)`;
    entries.push({ entry, name: label, bytes, usedBy: [...new Set(usedBy)] });
  }
  return entries;
}

/** Gives the entries that were removed. One that is being made just now stays. */
export async function removeEntries(entries: Entry[]): Promise<Entry[]> {
  const removed: Entry[] = [];
  for (const each of entries) {
    const release = tryLock(lockOf(each.entry));
    if (!release) continue;
    try {
      noteOurBlobs(blobsOf(each.entry));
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

/** Why nothing may be pruned, if some user's entries cannot be read. */
export function whyUsageIsUnknown(users: CacheUser[]): string | undefined {
  const reasons = users.filter((user) => "unreadable" in user).map((user) => user.unreadable);
  if (!reasons.length) return undefined;
  return ["There is no telling which entries are unused, so prune removes none.", ...reasons].join("\n");
}

/** Removes the unused entries once `confirm` has returned. Gives their number, or nothing if all are in use. */
export async function prune(
  findUsers: () => Promise<CacheUser[]>,
  confirm: (unused: Entry[]) => Promise<void>,
): Promise<number | undefined> {
  const users = await findUsers();
  const reason = whyUsageIsUnknown(users);
  if (reason) throw new LabError(reason);
  const unused = (await listEntries(users)).filter(({ usedBy }) => !usedBy.length);
  if (!unused.length) return undefined;
  await confirm(unused);
  // A lab may have been started while the question stood.
  const stillUnused = (await listEntries(await findUsers())).filter(
    ({ entry, usedBy }) => !usedBy.length && unused.some((each) => each.entry === entry),
  );
  return (await removeEntries(stillUnused)).length;
}
