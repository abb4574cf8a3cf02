/** Pools and volumes have no metadata. A pool is marked by its UUID, and a volume by its name. */
import { createReadStream } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { labCommand } from "../../common/command";
import { digest } from "../../common/digest";
import { LabError } from "../../common/errors";
import type { HypervisorRef, PoolRef } from "../../common/libvirt";
import { withScratch } from "../../common/paths";
import { define, listNames, lookUp, notOurs, virsh, volumeNames } from "./virsh";
import { type Element, texts, toXml } from "./xml";

interface VolumeInfo {
  path: string;
  sizeGiB: number;
  usedGiB: number;
  backingPath?: string;
}

function poolUuid({ owner, pool }: PoolRef): string {
  return digest({ owner, pool }, 32).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** AppArmor lets libvirt read disks that end in .qcow2 or .iso. */
export function volumeName({ owner }: HypervisorRef, stem: string, ending: "qcow2" | "iso" | "json"): string {
  return `${stem}.${owner}.${ending}`;
}

async function isActive({ uri, pool }: PoolRef): Promise<boolean> {
  return (await listNames(uri, "pool-list")).includes(pool);
}

export async function ownsPool(ref: PoolRef): Promise<boolean> {
  return (await lookUp(ref.uri, "pool-uuid", "--pool", ref.pool)) === poolUuid(ref);
}

export async function definePool(ref: PoolRef, path: string): Promise<void> {
  const uuid = await lookUp(ref.uri, "pool-uuid", "--pool", ref.pool);
  const pool = { $type: "dir", name: ref.pool, uuid: poolUuid(ref), target: { path } };
  if (uuid === undefined) await define(ref.uri, "pool-define", toXml({ pool }));
  else if (uuid !== pool.uuid) throw notOurs("storage pool", ref.pool, ref.uri);
}

/** Starts our pool if need be, and says whether it is there. */
export async function openPool(ref: PoolRef): Promise<boolean> {
  if (!(await ownsPool(ref))) return false;
  if (await isActive(ref)) return true;
  await virsh(ref.uri, "pool-start", "--pool", ref.pool, "--build").catch(async (error: unknown) => {
    // Another resource may have started it meanwhile.
    if (!(await isActive(ref))) throw error;
  });
  await virsh(ref.uri, "pool-autostart", "--pool", ref.pool);
  return true;
}

export async function ownVolumes(ref: PoolRef): Promise<string[]> {
  return (await volumeNames(ref)).filter((name) => name.includes(`.${ref.owner}.`));
}

/** Takes our volumes with it. A folder that holds anything else stays. */
export async function removePool(ref: PoolRef): Promise<void> {
  if (!(await ownsPool(ref))) return;
  const { uri, pool } = ref;
  // A pool whose folder cannot be made never started, and holds nothing.
  if (await openPool(ref).catch(() => false)) {
    await virsh(uri, "pool-refresh", "--pool", pool);
    for (const name of await ownVolumes(ref)) await removeVolume(ref, name);
    const empty = !(await volumeNames(ref)).length;
    await virsh(uri, "pool-destroy", "--pool", pool);
    // Hidden files and mount points keep a folder too.
    if (empty) await virsh(uri, "pool-delete", "--pool", pool).catch(() => undefined);
  }
  await virsh(uri, "pool-undefine", "--pool", pool);
}

/** A pool still lists a file that was removed behind its back, until it is refreshed. */
async function hasVanished(ref: PoolRef, name: string): Promise<boolean> {
  await virsh(ref.uri, "pool-refresh", "--pool", ref.pool).catch(() => undefined);
  // A refresh that does not find the folder stops the pool.
  return !(await isActive(ref)) || !(await volumeNames(ref)).includes(name);
}

export async function findVolume(ref: PoolRef, name: string): Promise<VolumeInfo | undefined> {
  const xml = await lookUp(ref.uri, "vol-dumpxml", "--pool", ref.pool, "--vol", name).catch(async (error: unknown) => {
    if (error instanceof LabError && (await hasVanished(ref, name))) return undefined;
    throw error;
  });
  if (xml === undefined) return undefined;
  return {
    path: texts(xml, "volume/target/path").join(),
    sizeGiB: Number(texts(xml, "volume/capacity")[0]) / 2 ** 30,
    usedGiB: Number(texts(xml, "volume/allocation")[0]) / 2 ** 30,
    backingPath: texts(xml, "volume/backingStore/path")[0],
  };
}

/** Whether libvirt can reach one of the lab's files. The pool's list alone may be of an earlier time. */
async function showsOwnVolume(ref: PoolRef): Promise<boolean> {
  for (const name of await ownVolumes(ref)) if (await findVolume(ref, name)) return true;
  return false;
}

/**
 * Opens the pool of a built lab, and throws unless the lab's files can be seen in it. Such a pool always has a base
 * image, so one with no file of the lab is taken for a folder that is not mounted.
 */
export async function requireVisible(ref: PoolRef): Promise<void> {
  const { uri, pool } = ref;
  const cannotLook = `Cannot look for the lab's disks in the pool ${pool} on ${uri}`;
  if (!(await openPool(ref))) {
    throw new LabError(`${cannotLook}: the pool is not defined. To define it again, run: ${labCommand("up")}`);
  }
  if (await showsOwnVolume(ref)) return;
  const [path] = texts(await virsh(uri, "pool-dumpxml", "--pool", pool), "pool/target/path");
  // This fails for a folder that is not there, which the message below covers.
  const refreshed = await virsh(uri, "pool-refresh", "--pool", pool).catch(() => undefined);
  if (refreshed !== undefined && (await showsOwnVolume(ref))) return;
  throw new LabError(
    `${cannotLook}: ${path} has none of the lab's files. If it is on a disk that is not mounted, mount that. ` +
      `If all the files were deleted, make a new lab with: ${labCommand("rebuild")}`,
  );
}

/** Undefined only for a volume that is known to have been deleted. */
export async function lookForVolume(ref: PoolRef, name: string): Promise<VolumeInfo | undefined> {
  const listed = (await openPool(ref)) && (await findVolume(ref, name));
  if (listed) return listed;
  await requireVisible(ref);
  await virsh(ref.uri, "pool-refresh", "--pool", ref.pool);
  return findVolume(ref, name);
}

/** For a delete, which must be able to end: false if the pool is not defined, or its folder cannot be had. */
export async function tryOpenPool(ref: PoolRef): Promise<boolean> {
  // A hypervisor that does not answer is still an error.
  return (await ownsPool(ref)) && openPool(ref).catch(() => false);
}

export async function requireVolume(ref: PoolRef, name: string): Promise<VolumeInfo> {
  const volume = await lookForVolume(ref, name);
  if (volume) return volume;
  throw new LabError(`The volume ${name} is gone from the pool ${ref.pool}. Run: ${labCommand("up --refresh")}`);
}

/** Whether one of the lab's disks is an overlay on this volume. */
export async function backsOthers(ref: PoolRef, name: string): Promise<boolean> {
  const volumes = await Promise.all((await ownVolumes(ref)).map((each) => findVolume(ref, each)));
  return volumes.some((volume) => volume?.backingPath?.endsWith(`/${name}`));
}

/** This does not use `vol-create-as`, which puts its arguments into XML unescaped. */
function createVolume({ uri, pool }: PoolRef, volume: Element): Promise<void> {
  return define(uri, "vol-create", toXml({ volume }), "--pool", pool);
}

/** Uploads through libvirt, so that it needs no access to the pool's folder. */
export async function uploadVolume(ref: PoolRef, name: string, file: string): Promise<void> {
  await removeVolume(ref, name);
  await createVolume(ref, { name, capacity: 0, target: { format: { $type: "raw" } } });
  await fillVolume(ref, name, file);
}

/** Writes the file over the start of a volume. */
export async function fillVolume(ref: PoolRef, name: string, file: string): Promise<void> {
  const { uri, pool } = ref;
  await virsh(uri, "vol-upload", "--pool", pool, "--vol", name, "--file", file);
  // libvirt reports no error for the last pieces that it fails to write, so the end is read back.
  const start = Math.max((await stat(file)).size - 2 ** 20, 0);
  const stored = await readVolume(ref, name, start);
  const end = await buffer(createReadStream(file, { start }));
  if (!stored.subarray(0, end.length).equals(end)) {
    throw new LabError(`Only a part of ${name} has reached the pool ${pool}. Free some disk there.`);
  }
}

export async function downloadVolume({ uri, pool }: PoolRef, name: string, file: string, offset = 0): Promise<void> {
  await virsh(uri, "vol-download", "--pool", pool, "--vol", name, "--offset", String(offset), file);
}

export function readVolume(ref: PoolRef, name: string, offset = 0): Promise<Buffer> {
  return withScratch(async (folder) => {
    await downloadVolume(ref, name, join(folder, "data"), offset);
    return readFile(join(folder, "data"));
  });
}

/** The pool is refreshed first, since libvirt otherwise gives what it counted when the pool started. */
export async function freeBytes({ uri, pool }: Omit<PoolRef, "owner">): Promise<number> {
  await virsh(uri, "pool-refresh", "--pool", pool);
  return Number(texts(await virsh(uri, "pool-dumpxml", "--pool", pool), "pool/available")[0]);
}

const QCOW2 = { $type: "qcow2" };

/** A disk that takes room only as it is written to. */
function thinDisk(name: string, sizeGiB: number): Element {
  // QEMU grows a disk that has snapshots only from this version of the format on.
  return { name, capacity: { $unit: "GiB", "#text": sizeGiB }, target: { format: QCOW2, compat: "1.1" } };
}

export function createOverlay(ref: PoolRef, name: string, backingPath: string, sizeGiB: number): Promise<void> {
  return createVolume(ref, { ...thinDisk(name, sizeGiB), backingStore: { path: backingPath, format: QCOW2 } });
}

export function createBlank(ref: PoolRef, name: string, sizeGiB: number): Promise<void> {
  return createVolume(ref, { ...thinDisk(name, sizeGiB), allocation: 0 });
}

export async function removeVolume(ref: PoolRef, name: string): Promise<void> {
  if (await findVolume(ref, name)) await lookUp(ref.uri, "vol-delete", "--pool", ref.pool, "--vol", name);
}
