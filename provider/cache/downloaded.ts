/** Downloads in the cache. An entry is used only once it is known to be the right file, whoever cached it. */
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { entryName, type RemoteFile } from "../../common/artefact";
import { fileSum } from "../../common/checksums";
import { LabError } from "../../common/errors";
import { addressesOf } from "../../common/fallbacks";
import { cachePath } from "../../common/paths";
import { withLock } from "../host/lock";
import { cancellation, type Progress } from "../host/wait";
import { cached, clearEntry, forget, hasEntry, isCached, lockOf } from "./cache";
import { download } from "./download";
import { type FileKind, kindMismatch, readChecksums } from "./kinds";
import { failedToday, rememberFailure } from "./unreachable";

/** A download with a checksum is the same from every address. */
export function downloadRecipe({ sha256, url }: RemoteFile): string {
  return sha256 ?? url;
}

/** The checksum that a program's makers have published. */
async function publishedSum({ name, url, published }: RemoteFile, progress: Progress): Promise<string | undefined> {
  if (!published || "sha256" in published) return published?.sha256;
  const { list } = published;
  const sum = (await readChecksums(await obtainDownload(list, ["checksums"], progress))).get(basename(url));
  if (sum) return sum;
  await forget(entryName(list.name, downloadRecipe(list)));
  throw new LabError(`The ${list.name} has no line for ${basename(url)}, so the ${name} is not used. Try again later.`);
}

/**
 * Whether a cached program has to be used as it is, because its makers' list of checksums cannot be had. A bundle may
 * have brought it without that list to a host with no internet. The user is told the first time.
 */
async function mustGoUnchecked({ name, published }: RemoteFile, file: string, progress: Progress): Promise<boolean> {
  if (!published || !("list" in published)) return false;
  const { list } = published;
  if (failedToday(list) && !isCached(list.name, downloadRecipe(list))) return true;
  try {
    await obtainDownload(list, ["checksums"], progress);
    return false;
  } catch (error) {
    if (!(error instanceof LabError) || cancellation.signal.aborted) throw error;
    await rememberFailure(list);
    const told = join(dirname(file), "used-unchecked");
    if (!existsSync(told)) {
      const reason = error.message.split("\n")[0];
      progress(`warning: The ${name} in the cache is used unchecked until its checksum can be had. ${reason}`);
      await writeFile(told, "");
    }
    return true;
  }
}

/** The path of the file. Unless it has a checksum, it must be of one of these kinds. */
export async function obtainDownload(remote: RemoteFile, kinds: FileKind[], progress: Progress): Promise<string> {
  const { name } = remote;
  const entry = entryName(name, downloadRecipe(remote));
  const file = cachePath("artefacts", entry, "file");
  if (hasEntry(entry) && existsSync(file) && (await mustGoUnchecked(remote, file, progress))) return file;
  const published = await publishedSum(remote, progress);
  const sha256 = remote.sha256 ?? published;
  // An empty file beside the download, which says that it has been found to be of one of these kinds.
  const mark = join(dirname(file), `is-${kinds.join("-or-")}`);

  const isTrusted = (): boolean => {
    if (!existsSync(file)) return false;
    if (published) return fileSum(file) === published;
    return sha256 !== undefined || existsSync(mark);
  };
  const flawOfCopy = async (): Promise<string | undefined> => {
    if (!existsSync(file)) return "is gone";
    return published ? "does not have its published checksum" : kindMismatch(file, kinds);
  };

  if (hasEntry(entry) && !isTrusted()) {
    await withLock(lockOf(entry), async () => {
      if (!hasEntry(entry) || isTrusted()) return;
      const flaw = await flawOfCopy();
      if (!flaw) return writeFile(mark, "");
      progress(`The ${name} in the cache ${flaw}. It is downloaded again.`);
      await clearEntry(entry);
    });
  }
  await cached(name, downloadRecipe(remote), async () => {
    const part = cachePath("partial", entry);
    await download({ name, urls: addressesOf(remote), sha256, kinds, part }, file, progress);
    if (!sha256) await writeFile(mark, "");
  });
  return file;
}
