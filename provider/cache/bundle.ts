/**
 * Entries of the cache as one file: the line `okd-lab bundle 1`, a tar archive with paths from the cache's root, and
 * the archive's SHA-256 in 64 hexadecimal digits.
 */
import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, existsSync, readdirSync, readlinkSync } from "node:fs";
import { appendFile, mkdir, open, rename, rm, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { Transform } from "node:stream";
import { pipeline } from "node:stream/promises";
import execa from "execa";
import { LabError, messageOf, systemReason } from "../../common/errors";
import { cachePath, withScratch } from "../../common/paths";
import { withLock } from "../host/lock";
import { endOfOutput, tryRun } from "../host/run";
import { type Progress, withProgress } from "../host/wait";
import { addingBlobs, blobPath, blobsOf } from "./blobs";
import { cleanRecord, clearEntry, lockOf, namesIn } from "./cache";

const FORMAT = 1;
const HEADER = `okd-lab bundle ${FORMAT}\n`;
const SUM_BYTES = 64;
const CHUNK = { highWaterMark: 2 ** 20 };
const ALLOWED_PATH = /^(artefacts(\/[a-z0-9.-]+-[0-9a-f]{16}(\.json|\/[^]*)?)?|blobs(\/sha256(\/[0-9a-f]{64})?)?)$/;

/** tar names the cause only if a write fails outright. One that fills the disk's last blocks is merely short. */
const NO_ROOM = /No space left|Disk quota exceeded|Wrote only \d+ of \d+ bytes/;
const BAD_PATH = /^tar: .*(Member name contains|Removing leading).*/m;

function hashing(): { stream: Transform; sum(): string; mib(): number } {
  const hash = createHash("sha256");
  let bytes = 0;
  const stream = new Transform({
    ...CHUNK,
    transform(chunk: Buffer, _encoding, next) {
      bytes += chunk.length;
      hash.update(chunk);
      next(null, chunk);
    },
  });
  return { stream, sum: () => hash.digest("hex"), mib: () => Math.round(bytes / 2 ** 20) };
}

/** The files of these entries, from the cache's root. */
function pathsOf(entries: string[]): string[] {
  const blobs = entries.flatMap(blobsOf).map((blob) => relative(cachePath(), blobPath(blob)));
  return [...new Set([...entries.flatMap((entry) => [`artefacts/${entry}`, `artefacts/${entry}.json`]), ...blobs])];
}

/** The file appears whole or not at all. */
export async function exportBundle(entries: string[], file: string, progress: Progress): Promise<void> {
  const draft = `${file}.${process.pid}.part`;
  const { stream, sum, mib } = hashing();
  const owner = ["--owner=0", "--group=0", "--numeric-owner"];
  const args = ["-C", cachePath(), "-c", "-b", "2048", "--hard-dereference", ...owner, "--null", "-T", "-"];
  try {
    for (const entry of entries) await cleanRecord(entry);
    await writeFile(draft, HEADER);
    const tar = execa("tar", args, { input: pathsOf(entries).join("\0"), buffer: false, stderr: "inherit" });
    const output = createWriteStream(draft, { flags: "a", ...CHUNK });
    const copy = pipeline(tar.stdout as NodeJS.ReadableStream, stream, output);
    const line = (): string => `Writing the bundle (${mib()} MiB so far)`;
    await withProgress(progress, line, () => Promise.all([copy, tar]));
    await appendFile(draft, sum());
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true });
    const [reason] = messageOf(error).split("\n");
    throw new LabError(`Could not write ${file}: ${reason}. Name another place, or free some disk.`);
  }
}

function importError(file: string, reason: string): LabError {
  return new LabError(`${file} ${reason} The cache was not changed.`);
}

/** Where the archive ends, and the checksum that follows it. */
async function readEnds(file: string): Promise<{ end: number; expected: string }> {
  const handle = await open(file).catch((error: unknown) => {
    throw importError(file, `cannot be read: ${systemReason(error)}.`);
  });
  try {
    const found = await handle.stat();
    const at = async (position: number): Promise<string> =>
      (await handle.read(Buffer.alloc(SUM_BYTES), 0, SUM_BYTES, position)).buffer.toString("latin1");
    const format = found.isFile() && /^okd-lab bundle (\d+)\n/.exec(await at(0))?.[1];
    if (!format) throw importError(file, "is not a bundle. Make one with bundle export.");
    if (format !== String(FORMAT))
      throw importError(file, `has the format ${format}, and this release reads ${FORMAT}. Upgrade okd-lab.`);
    const end = found.size - SUM_BYTES;
    const expected = end > HEADER.length ? await at(end) : "";
    if (!/^[0-9a-f]{64}$/.test(expected)) throw importError(file, "is cut off. Copy it again.");
    return { end, expected };
  } finally {
    await handle.close();
  }
}

/** Whether a link, followed part by part, ever leaves `root`. Its text alone does not tell: it may pass through others. */
function leadsOutside(root: string, link: string): boolean {
  const at: string[] = [];
  const todo = relative(root, link).split("/");
  for (let hops = 0, part = todo.shift(); part !== undefined; part = todo.shift()) {
    if (part === ".." && at.pop() === undefined) return true;
    if (part === ".." || part === "." || part === "") continue;
    const target = linkTarget(join(root, ...at, part));
    if (target === undefined) at.push(part);
    else if (target.startsWith("/") || ++hops > 40) return true;
    else todo.unshift(...target.split("/"));
  }
  return false;
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** The first path that is no plain part of an entry or a blob. It follows no link. */
function strayIn(stage: string, folder = ""): string | undefined {
  for (const each of readdirSync(join(stage, folder), { withFileTypes: true })) {
    const path = join(folder, each.name);
    const parts = path.split("/");
    const inEntry = parts[0] === "artefacts" && parts.length > 2;
    const plain = each.isSymbolicLink()
      ? inEntry && !leadsOutside(join(stage, ...parts.slice(0, 2)), join(stage, path))
      : each.isFile() || each.isDirectory();
    if (!plain || !ALLOWED_PATH.test(path)) return path;
    const stray = each.isDirectory() && strayIn(stage, path);
    if (stray) return stray;
  }
  return undefined;
}

async function unpack(file: string, stage: string, progress: Progress): Promise<void> {
  const { end, expected } = await readEnds(file);
  const { stream, sum, mib } = hashing();
  const reading = pipeline(createReadStream(file, { start: HEADER.length, end: end - 1, ...CHUNK }), stream);
  // GNU tar writes nothing outside its folder, also not through a link, and remarks on each path that tries.
  const flags = ["-x", "-b", "2048", "--ignore-zeros", "-m", "--no-same-owner", "--no-same-permissions", "-C", stage];
  const env = { LC_ALL: "C", TAR_OPTIONS: undefined };
  const line = (): string => `Reading the bundle (${mib()} of ${Math.round(end / 2 ** 20)} MiB)`;
  const result = await withProgress(progress, line, () => tryRun("tar", flags, { input: stream, env }));
  // tar may have left early.
  await Promise.all([reading, stream.unpipe().resume()]);
  if (sum() !== expected) throw importError(file, "is damaged: its checksum is wrong. Copy it again.");
  const advice = "Free some disk there, or set OKD_LAB_CACHE to another folder.";
  if (NO_ROOM.test(result.stderr)) throw importError(file, `does not fit into ${cachePath()}. ${advice}`);
  const stray = BAD_PATH.exec(result.stderr)?.[0] ?? strayIn(stage);
  if (stray)
    throw importError(
      file,
      `has a path that does not belong in the cache (${JSON.stringify(stray)}). Export it again.`,
    );
  if (result.status !== 0 || result.stderr)
    throw importError(file, `could not be unpacked in ${cachePath()} (${endOfOutput(result).split("\n")[0]}).`);
}

/** Nothing enters the cache until all has been checked. Gives the entries, which replace any of their names. */
export function importBundle(file: string, progress: Progress): Promise<string[]> {
  return withScratch(async (stage) => {
    await unpack(file, stage, progress);
    const move = (path: string): Promise<void> => rename(join(stage, path), cachePath(path));
    const names = namesIn(join(stage, "artefacts"));
    const entries = names.filter((name) => existsSync(join(stage, "artefacts", `${name}.json`)));
    for (const folder of ["artefacts", "blobs/sha256"]) await mkdir(cachePath(folder), { recursive: true });
    await addingBlobs(async () => {
      for (const name of namesIn(join(stage, "blobs/sha256"))) await move(`blobs/sha256/${name}`);
    });
    for (const entry of entries) {
      await withLock(lockOf(entry), async () => {
        await clearEntry(entry);
        for (const name of [entry, `${entry}.json`]) await move(`artefacts/${name}`);
      });
    }
    return entries;
  }, cachePath()).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOSPC") throw error;
    throw new LabError(`The disk of ${cachePath()} is full. Free some of it, and import ${file} again.`);
  });
}
