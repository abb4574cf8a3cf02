/** Copies a lab's disks to this host through libvirt, which needs no access to the pool's folder, and compresses them. */
import { rm, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { digest } from "../../common/digest";
import { extraDiskDevice } from "../../common/extra-disks";
import type { LabMachine } from "../../common/lab-record";
import type { PoolRef } from "../../common/libvirt";
import type { StoredDisk } from "../../common/packs/format";
import { sha256Of } from "../cache/download";
import { run } from "../host/run";
import { waitForAll } from "../host/wait";
import { downloadVolume, requireVolume } from "../libvirt/storage";
import { type FoundLogin, loginsInFile } from "./logins";

/** A volume, and the file on this host that takes its copy. */
export interface Disk {
  pool: PoolRef;
  volume: string;
  file: string;
  /** What messages call it. */
  title: string;
  usedBytes: number;
  base?: Disk;
}

export interface NodeDisks {
  disk: Disk;
  extraDisks: Disk[];
}

const QCOW2 = ["-f", "qcow2"];

async function diskOf(pool: PoolRef, volume: string, title: string, folder: string): Promise<Disk> {
  const { usedGiB, backingPath } = await requireVolume(pool, volume);
  const file = join(folder, digest([pool.uri, volume]));
  const base = backingPath ? await diskOf(pool, basename(backingPath), "the guest image", folder) : undefined;
  return { pool, volume, file, title, usedBytes: usedGiB * 2 ** 30, base };
}

export async function disksOfMachine(machine: LabMachine, folder: string): Promise<NodeDisks> {
  const { node, volume, extraDisks = [] } = machine;
  const further = extraDisks.map((each, index) =>
    diskOf(machine, each, `the disk ${extraDiskDevice(index)} of ${node}`, folder),
  );
  return { disk: await diskOf(machine, volume, `the disk of ${node}`, folder), extraDisks: await Promise.all(further) };
}

export async function download(disks: Disk[]): Promise<void> {
  await waitForAll(disks.map(({ pool, volume, file }) => downloadVolume(pool, volume, file)));
}

function setBacking(file: string, backing: string): Promise<unknown> {
  return run("qemu-img", ["rebase", "-u", ...QCOW2, "-b", backing, ...(backing ? ["-F", "qcow2"] : []), file]);
}

/** With a base, only what the disk has over that is copied. */
function convert(from: string, to: string, base: Disk | undefined, flags: string[] = []): Promise<unknown> {
  const overlay = base ? ["-B", base.file, "-o", "backing_fmt=qcow2"] : [];
  return run("qemu-img", ["convert", ...QCOW2, "-O", "qcow2", ...overlay, ...flags, from, to]);
}

interface Compression {
  /** The base that the pack has. A node that was built on another is stored as its difference from this one. */
  shared?: Disk;
  /** The name of the snapshot inside the disk, if that is wanted in place of its present state. */
  snapshot?: string;
  proxyUrls: string[];
}

export interface Compressed {
  file: string;
  stored: StoredDisk;
  logins: FoundLogin[];
}

/** Gives a file with no snapshot, no saved memory and no backing file. The disk and its base must have been downloaded. */
export async function compress(
  { file, base }: Disk,
  { shared, snapshot, proxyUrls }: Compression,
): Promise<Compressed> {
  const [plain, packed] = [`${file}.plain`, `${file}.packed`];
  if (base) await setBacking(file, base.file);
  await convert(file, plain, base, snapshot ? ["-l", `snapshot.name=${snapshot}`] : []);
  if (base && shared && base.file !== shared.file) {
    await run("qemu-img", ["rebase", ...QCOW2, "-b", shared.file, "-F", "qcow2", plain]);
  }
  const [logins] = await Promise.all([
    loginsInFile(plain, proxyUrls),
    convert(plain, packed, base && shared, ["-c", "-W", "-o", "compression_type=zstd"]),
  ]);
  await rm(plain);
  if (base) await setBacking(packed, "");
  const info = JSON.parse(await run("qemu-img", ["info", ...QCOW2, "--output=json", packed])) as {
    "virtual-size": number;
  };
  const stored = {
    bytes: (await stat(packed)).size,
    sha256: await sha256Of(packed),
    sizeGiB: info["virtual-size"] / 2 ** 30,
  };
  return { file: packed, stored, logins };
}
