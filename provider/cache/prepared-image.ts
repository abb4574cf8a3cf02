/** Prepared images in the cache. Each works only on the very guest image that it was made on. */
import { existsSync } from "node:fs";
import { readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Artefact, entryName } from "../../common/artefact";
import { cachePath, withScratch } from "../../common/paths";
import { run } from "../host/run";
import type { Progress } from "../host/wait";
import { artefactEntry, obtain } from ".";
import { cached, forget, isCached } from "./cache";
import { sha256Of } from "./download";

const NAME = "prepared image";
/** This name, and the words in `checksums`, are part of the format of caches and bundles. */
const DISK_FILE = "layer.qcow2";

export function preparedImageEntry(key: string): string {
  return entryName(NAME, key);
}

export function hasPreparedImage(key: string): boolean {
  return isCached(NAME, key);
}

/** Checksums are remembered, since two steps of a lab ask for them within seconds of each other. */
const sums = new Map<string, Promise<string>>();

async function sumOf(file: string): Promise<string> {
  const { size, mtimeMs, ino } = await stat(file);
  const key = [file, size, mtimeMs, ino].join();
  sums.set(key, sums.get(key) ?? sha256Of(file));
  return sums.get(key) ?? "";
}

async function checksums(base: string, folder: string): Promise<string> {
  const [under, own] = await Promise.all([base, join(folder, DISK_FILE)].map(sumOf));
  return `base ${under}\nlayer ${own}\n`;
}

/** The guest image. A damaged download is fetched again, so that no prepared image is blamed for it. */
export async function obtainBase(source: Artefact, progress: Progress, warn: Progress): Promise<string> {
  const file = await obtain(source, progress, ["disk"]);
  if (source.kind !== "download" || !source.sha256 || (await sumOf(file)) === source.sha256) return file;
  warn(`The ${source.name} in the cache is damaged, and is downloaded again.`);
  await forget(artefactEntry(source));
  return obtain(source, progress);
}

/** The prepared image's file, if it is whole and fits this base. Any other is thrown away. */
export async function findPreparedImage(key: string, base: string, warn: Progress): Promise<string | undefined> {
  const folder = cachePath("artefacts", preparedImageEntry(key));
  if (!hasPreparedImage(key)) return undefined;
  const file = join(folder, DISK_FILE);
  const recorded = join(folder, "sha256");
  const whole = existsSync(file) && existsSync(recorded);
  if (whole && (await readFile(recorded, "utf8")) === (await checksums(base, folder))) return file;
  warn("The prepared image in the cache is damaged, or was made on another copy of the guest image. It is not used.");
  await forget(preparedImageEntry(key));
  return undefined;
}

export async function storePreparedImage(
  key: string,
  base: string,
  make: (file: string) => Promise<void>,
): Promise<void> {
  await cached(NAME, key, async (folder) => {
    await make(join(folder, DISK_FILE));
    await writeFile(join(folder, "sha256"), await checksums(base, folder));
  });
}

/** Lends the two as one disk, so that a pool needs no chain of files. The base that `image` names is ignored. */
export function withMerged<T>(image: string, base: string, use: (file: string) => Promise<T>): Promise<T> {
  const disk = (filename: string, backing: object | null): object => ({
    driver: "qcow2",
    file: { driver: "file", filename },
    backing,
  });
  return withScratch(async (folder) => {
    const merged = join(folder, "merged.qcow2");
    await run("qemu-img", ["convert", "-O", "qcow2", `json:${JSON.stringify(disk(image, disk(base, null)))}`, merged]);
    return use(merged);
  }, cachePath());
}
