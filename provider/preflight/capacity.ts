/** Compares the hypervisor's memory, processors and disk with the VMs that are still to be made. */
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import type { Requirements } from "../../common/requirements";
import { freeBytesAt } from "../host/room";
import { storedGiB } from "../libvirt/labs";
import { nearestPool, poolFolders } from "../libvirt/pools";
import { privatePath } from "../libvirt/private-daemon";
import { freeBytes } from "../libvirt/storage";
import { isLocal, virsh } from "../libvirt/virsh";
import { type CheckResult, fault, HOST_SETUP, ok, warning } from "./results";

interface Capacity {
  cpus: number;
  freeMiB: number;
  /** Unknown on a remote hypervisor with no pool at or above the lab's folder. */
  freeGiB?: number;
  /** What the lab's own files take there already. */
  storedGiB: number;
}

/** Guests take their memory only as they touch it, so a small shortfall may never show. */
const OVERCOMMIT = 1.25;

function numberAfter(text: string, label: string): number {
  return Number(new RegExp(`^${label} *: +(\\d+)`, "m").exec(text)?.[1]);
}

/** A remote hypervisor tells its free disk only through a pool. */
export async function freeGiBInPool(uri: string, path: string): Promise<number | undefined> {
  const pool = nearestPool(await poolFolders(uri), path);
  if (!pool) return undefined;
  // libvirt refuses a refresh while someone makes a volume there, which is no reason to refuse the lab.
  const bytes = await freeBytes({ uri, pool: pool.name }).catch(() => undefined);
  return bytes && bytes / 2 ** 30;
}

/** `countStored` is for a hypervisor that runs, and has no VM of the lab yet. */
export async function capacityOf({ name, uri, storagePath }: Requirements, countStored: boolean): Promise<Capacity> {
  const stored = countStored ? await storedGiB(uri, name) : 0;
  if (isLocal(uri)) {
    const freeMiB = numberAfter(readFileSync("/proc/meminfo", "utf8"), "MemAvailable") / 1024;
    return {
      cpus: cpus().length,
      freeMiB,
      freeGiB: freeBytesAt(privatePath(uri, storagePath)) / 2 ** 30,
      storedGiB: stored,
    };
  }
  const [node, memory] = await Promise.all([virsh(uri, "nodeinfo"), virsh(uri, "nodememstats")]);
  const freeMiB = (numberAfter(memory, "free") + numberAfter(memory, "cached")) / 1024;
  const freeGiB = await freeGiBInPool(uri, storagePath);
  return { cpus: numberAfter(node, "CPU\\(s\\)"), freeMiB, freeGiB, storedGiB: stored };
}

const sum = (amounts: number[]): number => amounts.reduce((total, each) => total + each, 0);
const gib = (amount: number): string => `${Number(amount.toFixed(1))}GiB`;

/** `vms` are the lab's VMs that exist, with the MiB of memory that each holds now. */
export function judgeCapacity(requirements: Requirements, has: Capacity, vms: Map<string, number>): CheckResult[] {
  const { machines, allowUndersized, storagePath, filledGiB, packedGiB = 0 } = requirements;
  const anyway = allowUndersized ? "" : " allowUndersized: true tries anyway.";

  const moreMiB = sum(machines.map(({ domain, memoryMiB }) => Math.max(memoryMiB - (vms.get(domain) ?? 0), 0)));
  const memory = `New and larger nodes need ${gib(moreMiB / 1024)} of memory, and ${gib(has.freeMiB / 1024)} is available.`;
  const tooLittle = moreMiB > has.freeMiB * OVERCOMMIT && !allowUndersized;
  const shortOfMemory = `${memory} Free some, or have fewer nodes.${tooLittle ? anyway : ""}`;

  const vcpus = sum(machines.map((machine) => machine.cpus));
  const processors = `The nodes have ${vcpus} vCPUs, on ${has.cpus} processors.`;
  const crowded = vcpus > 2 * has.cpus || machines.some((machine) => machine.cpus > has.cpus);

  const added = machines.filter(({ domain }) => !vms.has(domain));
  // The estimate includes the guest image, which an `up` that stopped before its first VM has stored already.
  const doneGiB = vms.size === 0 ? has.storedGiB : 0;
  const moreGiB = Math.max(added.length * filledGiB - doneGiB, 0);
  const free = has.freeGiB === undefined ? "an unknown amount" : gib(has.freeGiB);
  const disk = `The install writes about ${gib(moreGiB)} more to ${storagePath}, where ${free} is free.`;

  // An install may write less than the estimate, but a pack's disks are as large as they are.
  const cannotFit = vms.size === 0 && packedGiB - doneGiB > (has.freeGiB ?? Infinity);

  // Further disks start empty, so they are no reason to refuse a lab.
  const extraGiB = sum(machines.flatMap(({ extraDisksGiB = [] }) => extraDisksGiB));
  const extra = ` The nodes' further disks take up to ${gib(extraGiB)} as they fill.`;
  const enoughDisk =
    moreGiB + extraGiB <= (has.freeGiB ?? Infinity)
      ? ok("disk", extraGiB ? disk + extra : disk)
      : warning("disk", "disk-full", `${disk}${extra} If the host's disk fills up, the VMs pause.`);

  return [
    moreMiB <= has.freeMiB ? ok("memory", memory) : fault("memory", "out-of-memory", shortOfMemory, tooLittle),
    crowded
      ? warning("processors", HOST_SETUP, `${processors} The install will be slow.`)
      : ok("processors", processors),
    moreGiB <= (has.freeGiB ?? Infinity)
      ? enoughDisk
      : fault(
          "disk",
          "disk-full",
          `${disk} Free some, or set storagePath.${cannotFit ? "" : anyway}`,
          cannotFit || !allowUndersized,
        ),
  ];
}
