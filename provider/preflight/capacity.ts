/** Memory, processors and disk against the machines that are still to come. */
import { existsSync, readFileSync, statfsSync } from "node:fs";
import { cpus } from "node:os";
import { dirname } from "node:path";
import type { Requirements } from "../../common/requirements";
import { storedGiB } from "../libvirt/labs";
import { nearestPool, poolFolders } from "../libvirt/pools";
import { privatePath } from "../libvirt/private-daemon";
import { freeBytes } from "../libvirt/storage";
import { isLocal, virsh } from "../libvirt/virsh";
import { type CheckResult, fault, ok } from "./results";

export interface Capacity {
  cpus: number;
  freeMiB: number;
  /** Unknown on a remote hypervisor with no pool at or above the lab's folder. */
  freeGiB?: number;
  /** What the lab's own files take there already. */
  storedGiB: number;
}

/** Guests take their memory only as they touch it, so a small shortfall may never show. */
const OVERCOMMIT = 1.25;

function figure(text: string, label: string): number {
  return Number(new RegExp(`^${label} *: +(\\d+)`, "m").exec(text)?.[1]);
}

function freeGiBAt(path: string): number {
  if (!existsSync(path)) return freeGiBAt(dirname(path));
  const { bavail, bsize } = statfsSync(path);
  return (bavail * bsize) / 2 ** 30;
}

/** A remote hypervisor tells its free disk only through a pool. */
export async function freeGiBInPool(uri: string, path: string): Promise<number | undefined> {
  const pool = nearestPool(await poolFolders(uri), path);
  if (!pool) return undefined;
  // libvirt refuses a refresh while someone makes a volume there, which is no reason to refuse the lab.
  return freeBytes({ uri, pool: pool.name }).then(
    (bytes) => bytes / 2 ** 30,
    () => undefined,
  );
}

/** `countStored` is for a hypervisor that runs, and has no VM of the lab yet. */
export async function capacityOf({ name, uri, storagePath }: Requirements, countStored: boolean): Promise<Capacity> {
  const stored = countStored ? await storedGiB(uri, name) : 0;
  if (isLocal(uri)) {
    const freeMiB = figure(readFileSync("/proc/meminfo", "utf8"), "MemAvailable") / 1024;
    return { cpus: cpus().length, freeMiB, freeGiB: freeGiBAt(privatePath(uri, storagePath)), storedGiB: stored };
  }
  const [node, memory] = await Promise.all([virsh(uri, "nodeinfo"), virsh(uri, "nodememstats")]);
  return {
    cpus: figure(node, "CPU\\(s\\)"),
    freeMiB: (figure(memory, "free") + figure(memory, "cached")) / 1024,
    freeGiB: await freeGiBInPool(uri, storagePath),
    storedGiB: stored,
  };
}

/** `made` are the lab's domains that exist, with the memory that each holds now. */
export function capacityFindings(needs: Requirements, has: Capacity, made: Map<string, number>): CheckResult[] {
  const { machines, allowUndersized, storagePath } = needs;
  const sum = (amounts: number[]): number => amounts.reduce((total, each) => total + each, 0);
  const gib = (amount: number): string => `${Number(amount.toFixed(1))}GiB`;
  const anyway = allowUndersized ? "" : " allowUndersized: true tries anyway.";
  const added = machines.filter(({ domain }) => !made.has(domain));

  const moreMiB = sum(machines.map(({ domain, memoryMiB }) => Math.max(memoryMiB - (made.get(domain) ?? 0), 0)));
  const memory = `New and larger nodes need ${gib(moreMiB / 1024)} of memory, and ${gib(has.freeMiB / 1024)} is available.`;
  const tooLittle = moreMiB > has.freeMiB * OVERCOMMIT && !allowUndersized;

  const vcpus = sum(machines.map((machine) => machine.cpus));
  const processors = `The nodes have ${vcpus} vCPUs, on ${has.cpus} processors.`;
  const crowded = vcpus > 2 * has.cpus || machines.some((machine) => machine.cpus > has.cpus);

  // The estimate includes the guest image, which an `up` that stopped before its first VM has stored already.
  const doneGiB = made.size === 0 ? has.storedGiB : 0;
  const moreGiB = Math.max(added.length * needs.filledGiB - doneGiB, 0);
  const free = has.freeGiB === undefined ? "an unknown amount" : gib(has.freeGiB);
  const disk = `The install writes about ${gib(moreGiB)} more to ${storagePath}, where ${free} is free.`;

  return [
    moreMiB <= has.freeMiB
      ? ok("memory", memory)
      : fault(
          "memory",
          "out-of-memory",
          `${memory} Free some, or have fewer nodes.${tooLittle ? anyway : ""}`,
          tooLittle,
        ),
    crowded
      ? fault("processors", "libvirt-host-setup", `${processors} The install will be slow.`, false)
      : ok("processors", processors),
    moreGiB <= (has.freeGiB ?? Infinity)
      ? ok("disk", disk)
      : fault("disk", "disk-full", `${disk} Free some, or set storagePath.${anyway}`, !allowUndersized),
  ];
}
