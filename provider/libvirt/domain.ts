import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import type { HypervisorRef } from "../../common/libvirt";
import { isOverSsh, loginArguments } from "../../common/remote";
import { ProgramError, tryRun } from "../host/run";
import { waitFor } from "../host/wait";
import { type DomainSpec, domainXml, filesOf, isEmulated, sizeOf, withKvm, withSafeCaching } from "./domain-xml";
import { daemonVersion, define, isLocal, listNames, lookUp, notOurs, virsh } from "./virsh";
import { ownerOf, texts } from "./xml";

export async function localKvmWorks(): Promise<boolean> {
  return existsSync("/dev/kvm") && /\b(vmx|svm)\b/.test(await readFile("/proc/cpuinfo", "utf8"));
}

/** libvirt offers KVM wherever /dev/kvm exists, also on nested hosts where guests hang on it. */
export async function kvmWorks(uri: string): Promise<boolean> {
  if (!texts(await virsh(uri, "capabilities"), "capabilities/guest/arch/domain/$type").includes("kvm")) return false;
  if (!isOverSsh(uri)) return !isLocal(uri) || localKvmWorks();
  // An account that may run nothing but libvirt's helper gives no count.
  const { stdout } = await tryRun("ssh", [...loginArguments(uri), "grep -cwE 'vmx|svm' /proc/cpuinfo"], {
    limitSeconds: 30,
  });
  return stdout.trim() !== "0";
}

export function dumpDomain(uri: string, name: string): Promise<string | undefined> {
  return lookUp(uri, "dumpxml", "--inactive", "--domain", name);
}

/** The size of the lab's VM of this name, if there is one. */
export async function findDomain(site: HypervisorRef, name: string): Promise<ReturnType<typeof sizeOf> | undefined> {
  const xml = (await dumpDomain(site.uri, name)) ?? "";
  return ownerOf(xml, "domain") === site.owner ? sizeOf(xml) : undefined;
}

export async function isRunning(uri: string, name: string): Promise<boolean> {
  return (await listNames(uri, "list")).includes(name);
}

/**
 * A control plane fills QEMU's default of 1 GiB. QEMU then throws all its translated code away, and the guest stalls
 * for a minute. libvirt has the setting from version 8 on.
 */
async function codeCacheMiB(uri: string): Promise<number | undefined> {
  return (await daemonVersion(uri)).major >= 8 ? 2048 : undefined;
}

/** A leftover VM of ours with the same size and disks stays, since its first boot may be under way. Others are replaced. */
export async function defineDomain(uri: string, spec: DomainSpec): Promise<void> {
  const xml = await dumpDomain(uri, spec.name);
  if (xml !== undefined) {
    if (ownerOf(xml, "domain") !== spec.owner) throw notOurs("domain", spec.name, uri);
    const { cpus, memoryMiB } = sizeOf(xml);
    const wanted = [spec.diskPath, spec.seedPath, ...(spec.extraDiskPaths ?? [])];
    const ours = filesOf(xml).filter((file) => file.includes(`.${spec.owner}.`));
    const sameDisks = isDeepStrictEqual(ours.sort(), wanted.sort());
    if (sameDisks && cpus === spec.cpus && memoryMiB === spec.memoryMiB) return;
    await removeDomain({ uri, owner: spec.owner }, spec.name);
  }
  await define(uri, "define", domainXml({ ...spec, codeCacheMiB: spec.kvm ? undefined : await codeCacheMiB(uri) }));
}

/** Such as `running (booted)`. */
export function domainState(uri: string, name: string): Promise<string> {
  return virsh(uri, "domstate", "--reason", "--domain", name);
}

/** The state of a VM whose host's disk is full. */
export const STALLED = "paused (I/O error)";

/** Saved memory has a definition of its own. */
async function giveSavedMemorySafeCaching(uri: string, name: string): Promise<void> {
  // A host that went down while it was saving leaves a file that cannot be read. libvirt drops that at the next start.
  const saved = await virsh(uri, "managedsave-dumpxml", "--security-info", "--domain", name).catch(() => undefined);
  if (saved === undefined || withSafeCaching(saved) === saved) return;
  await define(uri, "managedsave-define", withSafeCaching(saved), "--domain", name);
}

/** Starts a domain that is off, with safe caching, and with KVM if that has come to work since it was defined. */
async function startUpToDate(uri: string, name: string): Promise<unknown> {
  const start = (): Promise<string> => virsh(uri, "start", "--domain", name);
  const stored = await virsh(uri, "dumpxml", "--inactive", "--security-info", "--domain", name);
  const safe = withSafeCaching(stored);
  if (safe !== stored) await define(uri, "define", safe);
  const isSaved = (await listNames(uri, "list", "--all", "--with-managed-save")).includes(name);
  if (isSaved) await giveSavedMemorySafeCaching(uri, name);
  // Saved memory fits only the kind of processor that it was saved on.
  if (isSaved || !isEmulated(safe) || !(await kvmWorks(uri))) return start();
  // Each snapshot has its own definition too, so one from before this is restored as it was saved, emulated.
  try {
    await define(uri, "define", withKvm(safe));
    return await start();
  } catch {
    // The VM has run emulated so far. Any failure that is not about KVM comes again, and is then thrown.
    await define(uri, "define", safe);
    return start();
  }
}

export async function startDomain(uri: string, name: string): Promise<void> {
  if ((await domainState(uri, name)).startsWith("shut off")) {
    await startUpToDate(uri, name).catch(async (error: unknown) => {
      if (!(error instanceof ProgramError)) throw error;
      const bridges = texts((await dumpDomain(uri, name)) ?? "", "domain/devices/interface/source/$bridge");
      const named = bridges.find((bridge) => error.result.stderr.split(/[^\w.-]+/).includes(bridge));
      if (!named) throw error;
      throw new LabError(
        `${error.message}\nIf ${uri} has no bridge ${named}, make it there, or correct network.bridge.`,
      );
    });
  }
  // A VM that was paused when its host went down comes back paused.
  await resumeDomain(uri, name);
}

export async function resumeDomain(uri: string, name: string): Promise<void> {
  if ((await domainState(uri, name)).startsWith("paused")) await virsh(uri, "resume", "--domain", name);
}

/** Restarts QEMU under a running guest, which notices only that time has passed. */
export async function reconnectDomain(uri: string, name: string): Promise<void> {
  await virsh(uri, "managedsave", "--domain", name);
  await virsh(uri, "start", "--domain", name);
}

/** Cuts the power. What the guest has not yet written is lost. */
export async function pullPlug(uri: string, name: string): Promise<void> {
  await virsh(uri, "destroy", "--domain", name).catch(async (error: unknown) => {
    if (await isRunning(uri, name)) throw error;
  });
}

/**
 * Asks the guest to shut down, and again, as one that is still booting does not listen. It never cuts the power.
 * The default limit is five times what a busy emulated guest may need.
 */
export async function shutDown(uri: string, name: string, minutes = 15): Promise<void> {
  const off = async (): Promise<boolean> => {
    // The VM may have shut down meanwhile.
    await virsh(uri, "shutdown", "--domain", name).catch(() => undefined);
    return waitFor(Math.min(minutes * 60, 15), async () => !(await isRunning(uri, name)));
  };
  await resumeDomain(uri, name);
  if (await waitFor(minutes * 60, off, 0)) return;
  throw new LabError(
    `${name} has not shut down after ${minutes} minutes, and was left running. Wait and try again, or cut the ` +
      `lab's power, and lose what its nodes have not yet written, with: ${labCommand("stop --force")}`,
  );
}

/** Changes only the size, of a domain that is off. Whatever else the user has added to it stays. */
export async function resizeDomain(uri: string, name: string, cpus: number, memoryMiB: number): Promise<void> {
  const stored = ["--domain", name, "--config"];
  await virsh(uri, "managedsave-remove", "--domain", name);
  await virsh(uri, "setvcpus", ...stored, "--count", String(cpus), "--maximum");
  await virsh(uri, "setvcpus", ...stored, "--count", String(cpus));
  await virsh(uri, "setmaxmem", ...stored, "--size", `${memoryMiB}M`);
  await virsh(uri, "setmem", ...stored, "--size", `${memoryMiB}M`);
}

export async function removeDomain(site: HypervisorRef, name: string): Promise<void> {
  if (!(await findDomain(site, name))) return;
  await pullPlug(site.uri, name);
  await lookUp(site.uri, "undefine", "--domain", name, "--managed-save", "--snapshots-metadata");
}
