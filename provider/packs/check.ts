/** Gets a pack's file, and checks all of it before anything is made from it. */
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { chmod, mkdir, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { entryName, isUrl, userPath } from "../../common/artefact";
import { BadPack, bytesOf, DAMAGED, disksOf, located, type Pack, type PackedDisk } from "../../common/packs/format";
import { readPackFile } from "../../common/packs/source";
import { cachePath } from "../../common/paths";
import { cached, forget } from "../cache/cache";
import { fetchInto } from "../cache/transfer";
import { requireRoom } from "../host/room";
import { type Progress, withProgress } from "../host/wait";

const CACHE_NAME = "pack";
const QCOW2_HEADER_BYTES = 80;
const QCOW2_MAGIC = 0x514649fb;
const EXTERNAL_DATA_FILE = 1n << 2n;

/** The file on this host. A download is kept in the cache under the pack's id, where only this user can read it. */
export async function packFile(source: string, id: string, progress: Progress): Promise<string> {
  if (!isUrl(source)) return userPath(source);
  const folder = await cached(CACHE_NAME, id, async (made) => {
    const part = cachePath("partial", entryName(CACHE_NAME, id));
    await mkdir(dirname(part), { recursive: true });
    await writeFile(part, "", { flag: "a", mode: 0o600 });
    await fetchInto({ name: "pack", url: source, part, hasChecksum: true }, progress);
    await chmod(part, 0o600);
    await rename(part, join(made, "file"));
  });
  return join(folder, "file");
}

export function readDisk(file: string, { offset, bytes }: Pick<PackedDisk, "offset" | "bytes">): NodeJS.ReadableStream {
  return createReadStream(file, { start: offset, end: offset + bytes - 1, highWaterMark: 2 ** 20 });
}

/**
 * A disk that names another file would show the guest that file of the hypervisor. The header is read here, since
 * qemu-img has opened such files just to describe a disk (CVE-2024-4467).
 */
async function requireSelfContained(file: string, { offset, bytes }: PackedDisk): Promise<void> {
  const header = await buffer(readDisk(file, { offset, bytes: Math.min(bytes, QCOW2_HEADER_BYTES) }));
  const isQcow2 = header.length === QCOW2_HEADER_BYTES && header.readUInt32BE(0) === QCOW2_MAGIC;
  if (!isQcow2 || header.readUInt32BE(4) !== 3)
    throw new BadPack("names a pack with a disk that is no qcow2 file of version 3.");
  if (header.readBigUInt64BE(8) !== 0n || header.readBigUInt64BE(72) & EXTERNAL_DATA_FILE) {
    throw new BadPack(
      "names a pack with a disk that has a backing file or a data file outside the pack, which would let its guest " +
        "read that file on your hypervisor. The command pack writes no such disk, so do not trust this pack.",
    );
  }
}

function requireUnexpired({ expires }: Pack): void {
  if (Date.parse(expires) > Date.now()) return;
  throw new BadPack(
    `names a pack whose masters' certificates ran out on ${expires.slice(0, 10)}, and a copy cannot renew those. ` +
      "If this host's date is right, use a newer pack, or build a lab without startFrom.",
  );
}

async function checkFile(file: string, source: string, id: string, progress: Progress): Promise<Pack> {
  const pack = readPackFile(file, source);
  if (pack.id !== id)
    throw new BadPack("names another pack than the one that this run was planned with. Run it again.");
  requireUnexpired(pack);
  const disks = disksOf(pack).map((disk) => located(pack, disk));
  await withProgress(progress, "Checking the pack", async () => {
    for (const disk of disks) {
      const hash = createHash("sha256");
      await pipeline(readDisk(file, disk), hash);
      if (hash.digest("hex") !== disk.sha256) throw new BadPack(DAMAGED);
      await requireSelfContained(file, disk);
    }
  });
  return pack;
}

export async function checkWholePack(source: string, id: string, progress: Progress): Promise<Pack> {
  const file = await packFile(source, id, progress);
  const pack = await checkFile(file, source, id, progress).catch(async (error: unknown) => {
    if (isUrl(source)) await forget(entryName(CACHE_NAME, id));
    throw error;
  });
  // The base passes through the cache's folder on its way to the pool, and after it all the nodes' disks at once.
  const [base, ...others] = disksOf(pack);
  requireRoom(
    cachePath(),
    Math.max(base?.bytes ?? 0, bytesOf(others)),
    "Unpacking",
    "set OKD_LAB_CACHE to another folder",
  );
  return pack;
}
