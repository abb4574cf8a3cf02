import { extraDiskDevice, extraDiskSerial } from "../../common/extra-disks";
import { randomId } from "../../common/ids";
import type { Inputs } from "../../common/resources";
import { atCreationOnly, type Handler, type Refusal } from "../handler";
import * as storage from "../libvirt/storage";
import { unpackDisk } from "../packs/unpack";
import { deleteDisk, growDisk, needsNewDisk } from "./volume";

type ExtraDisk = Inputs["ExtraDisk"];

function listed(sizesGiB: number[]): string {
  return `[${sizesGiB.map((size) => `${size}GiB`).join(", ")}]`;
}

function nameOf({ index, stem }: ExtraDisk): string {
  return `disk ${extraDiskDevice(index)} of ${stem}`;
}

function refuseShrinking(disk: ExtraDisk, fromGiB: number, toGiB: number): Refusal[] {
  if (toGiB >= fromGiB) return [];
  return needsNewDisk(disk, `The ${nameOf(disk)} has ${fromGiB}GiB and cannot shrink to ${toGiB}GiB.`);
}

/**
 * A disk is known by its place in the list. So an entry that is put in or taken out ahead of others looks like a change
 * of their sizes, and to follow it would leave data under the wrong name or delete the wrong disk.
 */
function refuseShift(from: number[], to: number[], olds: ExtraDisk, disk: ExtraDisk): Refusal[] {
  if (olds.sizeGiB >= disk.sizeGiB) return [];
  if (from.length !== to.length) {
    return needsNewDisk(
      disk,
      `The disks of ${disk.stem} cannot change from ${listed(from)} to ${listed(to)}, since each is known by its ` +
        "place in the list. Add or remove disks only at the end, and grow the others in a separate up.",
    );
  }
  // When two entries are swapped, the first must not grow before the second is refused.
  return from.flatMap((size, index) => refuseShrinking({ ...disk, index }, size, to[index] ?? size));
}

/** One of a node's further disks, which the Domain attaches. The id is the volume's name. */
export const extraDisk: Handler<ExtraDisk> = {
  onChange: {
    pool: "replace",
    owner: "replace",
    sizeGiB: (from, to, disk) => (to > from ? "update" : refuseShrinking(disk, from, to)),
    listGiB: refuseShift,
    uri: (from, to, disk) => needsNewDisk(disk, `The hypervisor of ${disk.stem} cannot change from ${from} to ${to}.`),
    ...atCreationOnly("stem", "index", "domain", "holdsCluster", "packed"),
  },

  async create(disk, { progress }) {
    await storage.openPool(disk);
    const id = storage.volumeName(disk, `${disk.stem}-${extraDiskSerial(disk.index)}-${randomId()}`, "qcow2");
    await storage.createBlank(disk, id, disk.sizeGiB);
    if (disk.packed) await unpackDisk(disk, id, disk.packed, { sizeGiB: disk.sizeGiB }, progress);
    return { id };
  },

  update: (name, _olds, news) => growDisk(name, news, `the ${nameOf(news)}`),

  async read(name, state) {
    // The Pool resource defines a missing pool again, and only then can its files be seen.
    if (!(await storage.ownsPool(state))) return {};
    return (await storage.lookForVolume(state, name)) && {};
  },

  delete: deleteDisk,
};
