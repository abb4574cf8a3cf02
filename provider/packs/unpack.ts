/** Puts a pack's disks into a pool. They stay compressed there, and QEMU stores what a guest writes as usual. */
import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { LabError } from "../../common/errors";
import type { PoolRef } from "../../common/libvirt";
import type { PackedDisk } from "../../common/packs/format";
import { cachePath, withScratch } from "../../common/paths";
import { run } from "../host/run";
import { type Progress, withProgress } from "../host/wait";
import { fillVolume } from "../libvirt/storage";
import { packFile, readDisk } from "./check";

/** The file may have been replaced or removed since the whole pack was checked. */
async function extract(disk: PackedDisk, to: string, progress: Progress): Promise<void> {
  const hash = createHash("sha256");
  const from = readDisk(await packFile(disk.source, disk.pack, progress), disk).on("data", (chunk: Buffer) =>
    hash.update(chunk),
  );
  await pipeline(from, createWriteStream(to)).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
  });
  if (hash.digest("hex") === disk.sha256) return;
  throw new LabError(
    "The pack that startFrom names has changed or gone before the lab was whole. Put it back, or destroy the lab.",
  );
}

/** Fills a volume that exists. `backingPath` is the base image's, for a node's own disk. */
export function unpackDisk(
  pool: PoolRef,
  volume: string,
  disk: PackedDisk,
  { sizeGiB = disk.sizeGiB, backingPath }: { sizeGiB?: number; backingPath?: string },
  progress: Progress,
): Promise<void> {
  const unpack = async (scratch: string): Promise<void> => {
    const file = join(scratch, "disk.qcow2");
    await extract(disk, file, progress);
    if (sizeGiB > disk.sizeGiB) await run("qemu-img", ["resize", "-f", "qcow2", file, `${sizeGiB}G`]);
    if (backingPath) await run("qemu-img", ["rebase", "-u", "-f", "qcow2", "-F", "qcow2", "-b", backingPath, file]);
    await fillVolume(pool, volume, file);
  };
  return withProgress(progress, "Unpacking the disk", () => withScratch(unpack, cachePath()));
}
