/** Checksums of local files and folders. They are remembered, so that a preview need not read gigabytes again. */
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { digest } from "./digest";
import { LabError, messageOf } from "./errors";
import { readJson, writeJson } from "./json";
import { cachePath } from "./paths";

const MIB = 2 ** 20;

/** Some file systems keep times in steps of two seconds. A second write within one step would go unseen. */
const TIMESTAMP_STEP_MILLISECONDS = 2000;

/** The sums of the files at or under one path, each under its `fingerprint`. */
const SavedSums = z.object({ path: z.string(), sums: z.record(z.string(), z.string()) });

function readSavedSums(file: string): z.infer<typeof SavedSums> | undefined {
  return SavedSums.safeParse(readJson(file)).data;
}

function writeSavedSums(file: string, saved: z.infer<typeof SavedSums>): void {
  try {
    writeJson(file, saved);
  } catch {
    // With a cache that is full or read-only, the next run reads the files again.
  }
}

/** Changes with every write. A program can set a file's mtime back, but not its ctime. */
function fingerprint({ dev, ino, size, mtimeNs, ctimeNs }: fs.BigIntStats): string {
  return [dev, ino, size, mtimeNs, ctimeNs].join(" ");
}

const chunk = Buffer.allocUnsafe(MIB);

/** Reading is synchronous because a Pulumi program declares its resources in one go. */
function readSum(file: string): string {
  const hash = createHash("sha256");
  const opened = fs.openSync(file, "r");
  try {
    for (let size = fs.readSync(opened, chunk); size > 0; size = fs.readSync(opened, chunk)) {
      hash.update(chunk.subarray(0, size));
    }
  } finally {
    fs.closeSync(opened);
  }
  return hash.digest("hex");
}

/** The SHA-256 of each of these files, which are at or under `path`. */
function sumsOf(path: string, files: string[]): string[] {
  const sumsFile = cachePath("sums", `${digest(path)}.json`);
  const known = readSavedSums(sumsFile)?.sums ?? {};
  const trustedBefore = Date.now() - TIMESTAMP_STEP_MILLISECONDS;
  const found = files.map((file) => ({ file, stats: fs.statSync(file, { bigint: true }) }));
  const unreadBytes = found
    .filter(({ stats }) => !known[fingerprint(stats)])
    .reduce((bytes, { stats }) => bytes + Number(stats.size), 0);
  if (unreadBytes > 500 * MIB) {
    console.error(`Reading ${Math.round(unreadBytes / MIB)} MiB of local sources for their checksums, once`);
  }

  const sums: Record<string, string> = {};
  const result = found.map(({ file, stats }) => {
    const sum = known[fingerprint(stats)] ?? readSum(file);
    if (stats.ctimeMs < trustedBefore) sums[fingerprint(stats)] = sum;
    return sum;
  });
  if (unreadBytes >= MIB) writeSavedSums(sumsFile, { path, sums });
  return result;
}

/** The SHA-256 of a file. */
export function fileSum(file: string): string {
  return sumsOf(file, [file]).join();
}

/** The paths of all that an upload takes from a folder. Links are not followed. */
function membersOf(root: string, folder = ""): string[] {
  return fs
    .readdirSync(join(root, folder), { withFileTypes: true })
    .filter(({ name }) => name !== ".git")
    .flatMap((entry) => {
      const member = join(folder, entry.name);
      return entry.isDirectory() ? [member, ...membersOf(root, member)] : [member];
    });
}

function folderSum(root: string): string {
  const members = membersOf(root)
    .sort()
    .map((name) => ({ name, stats: fs.lstatSync(join(root, name)) }));
  const files = members.filter(({ stats }) => stats.isFile()).map(({ name }) => join(root, name));
  const shape = members.map(({ name, stats }) => {
    if (stats.isSymbolicLink()) return [name, "link", fs.readlinkSync(join(root, name))];
    if (!stats.isFile()) return [name, "folder"];
    return [name, stats.mode & fs.constants.S_IXUSR ? "program" : "file"];
  });
  return digest([shape, sumsOf(root, files)], 64);
}

function readStamp(path: string): string | undefined {
  if (!fs.existsSync(path)) return undefined;
  try {
    const stats = fs.statSync(path);
    if (stats.isDirectory()) return folderSum(path);
    return stats.isFile() ? fileSum(path) : undefined;
  } catch (error) {
    throw new LabError(`Cannot read all of ${path}: ${messageOf(error)}. Make it readable, or name another copy.`);
  }
}

/** Every node of a lab asks for the same stamps. They are kept until the caller next waits for something. */
const recentStamps = new Map<string, string | undefined>();

/** Changes with the content of a file or folder, and with nothing else. Undefined if there is none at this path. */
export function contentStamp(path: string): string | undefined {
  if (recentStamps.size === 0) queueMicrotask(() => recentStamps.clear());
  if (!recentStamps.has(path)) recentStamps.set(path, readStamp(path));
  return recentStamps.get(path);
}

/** Drops the remembered sums of paths that are gone. */
export function sweepSums(): void {
  const names = fs.existsSync(cachePath("sums")) ? fs.readdirSync(cachePath("sums")) : [];
  for (const name of names) {
    const path = readSavedSums(cachePath("sums", name))?.path;
    if (path && name === `${digest(path)}.json` && !fs.existsSync(path)) fs.rmSync(cachePath("sums", name));
  }
}
