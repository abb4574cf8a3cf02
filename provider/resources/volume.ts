import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import { randomId } from "../../common/ids";
import type { Inputs } from "../../common/resources";
import {
  atCreationOnly,
  type Context,
  type Handler,
  needsRebuild,
  type Refusal,
  refuse,
  type Rule,
  WHOLE_LAB,
} from "../handler";
import { ProgramError } from "../host/run";
import { findDomain, isRunning } from "../libvirt/domain";
import { filesOf } from "../libvirt/domain-xml";
import * as storage from "../libvirt/storage";
import { virsh } from "../libvirt/virsh";
import { unpackDisk } from "../packs/unpack";

type Volume = Inputs["Volume"];

/** What a node's own disk and its further disks have in common. */
type Disk = Pick<Volume, "uri" | "owner" | "pool" | "stem" | "sizeGiB" | "domain" | "holdsCluster" | "lost">;

function lossOf({ stem, holdsCluster }: Disk): string {
  return holdsCluster ? WHOLE_LAB : `all that is on ${stem}`;
}

export function needsNewDisk(disk: Disk, why: string): Refusal[] {
  const loss = lossOf(disk);
  return [{ reason: `${why} Change it back, or lose ${loss} with: ${labCommand(`rebuild ${disk.stem}`)}`, loss }];
}

/** The rule for what a node keeps from its first boot. `what` is the user's word for it. */
function keptFromFirstBoot(what: string): Rule<Volume, string | undefined> {
  return (from = "the default", to = "the default", disk) =>
    needsNewDisk(disk, `The ${what} of ${disk.stem} cannot change from ${from} to ${to}.`);
}

/** A guest that runs sees the new size at once. `what` names the disk for the user. */
export async function growDisk(name: string, disk: Disk, what: string): Promise<void> {
  const { uri, pool, domain, sizeGiB } = disk;
  await storage.openPool(disk);
  const { path, sizeGiB: presentGiB } = await storage.requireVolume(disk, name);
  // QEMU would cut off the end of a disk that someone has grown further by hand.
  if (presentGiB >= sizeGiB) return;
  const runs = (await findDomain(disk, domain)) && (await isRunning(uri, domain));
  // An `up` may have failed between making a further disk and attaching it.
  const inUse = runs && filesOf(await virsh(uri, "dumpxml", "--domain", domain)).includes(path);
  try {
    if (inUse) await virsh(uri, "blockresize", "--domain", domain, "--path", path, "--size", `${sizeGiB}G`);
    else await virsh(uri, "vol-resize", "--pool", pool, "--vol", name, "--capacity", `${sizeGiB}G`);
  } catch (error) {
    if (!(error instanceof ProgramError && error.result.stderr.includes("has snapshots"))) throw error;
    throw new LabError(
      `This QEMU cannot grow ${what} while it has snapshots, so it was left as it is. ` +
        `Change its size back, or delete each snapshot with: ${labCommand("snapshot delete NAME")}\n` +
        `Those that you have made with virsh count too: virsh snapshot-list ${domain}`,
    );
  }
}

export async function deleteDisk(name: string, disk: Disk, { warn }: Context): Promise<void> {
  const isOpen = await storage.tryOpenPool(disk);
  if (!disk.lost && !(isOpen && (await storage.findVolume(disk, name)))) {
    warn(`${name} was not found in the pool ${disk.pool}. If its folder is not mounted, the file is still there.`);
  }
  if (isOpen) await storage.removeVolume(disk, name);
}

/** A node's copy-on-write disk over the base image. The id is the volume's name. */
export const volume: Handler<Volume> = {
  onChange: {
    pool: "replace",
    owner: "replace",
    sizeGiB: (from, to, disk) =>
      to > from
        ? "update"
        : needsNewDisk(disk, `The disk of ${disk.stem} has ${from}GiB and cannot shrink to ${to}GiB.`),
    address: keptFromFirstBoot("address"),
    role: keptFromFirstBoot("role"),
    uri: keptFromFirstBoot("hypervisor"),
    group: keptFromFirstBoot("openshift_node_group_name"),
    distribution: refuse("distribution"),
    lost(_from, _to, disk) {
      const rebuild = labCommand(`rebuild ${disk.stem}`);
      const reason = `The disk of ${disk.stem} is gone, and only a new cluster can take its place. For that, run: ${rebuild}`;
      return [{ reason, loss: lossOf(disk) }];
    },
    pack: (from, to) => [needsRebuild("The pack that startFrom names", from?.slice(0, 8), to?.slice(0, 8))],
    ...atCreationOnly("stem", "backing", "domain", "fqdn", "holdsCluster", "packed"),
  },

  async create(inputs, { progress }) {
    const { stem, backing, sizeGiB, packed } = inputs;
    await storage.openPool(inputs);
    const base = await storage.requireVolume(inputs, backing);
    if (sizeGiB < base.sizeGiB) {
      throw new LabError(`The disk of ${stem} is ${sizeGiB}GiB, below the guest image's ${base.sizeGiB}GiB. Raise it.`);
    }
    const id = storage.volumeName(inputs, `${stem}-${randomId()}`, "qcow2");
    await storage.createOverlay(inputs, id, base.path, sizeGiB);
    if (packed) await unpackDisk(inputs, id, packed, { sizeGiB, backingPath: base.path }, progress);
    return { id };
  },

  update: (name, _olds, news) => growDisk(name, news, `the disk of ${news.stem}`),

  async read(name, state) {
    // The Pool resource defines a missing pool again, and only then can its files be seen.
    if (!(await storage.ownsPool(state))) return {};
    const found = await storage.lookForVolume(state, name);
    if (found) return { sizeGiB: found.sizeGiB, lost: undefined };
    return state.holdsCluster ? { lost: true } : undefined;
  },

  delete: deleteDisk,
};
