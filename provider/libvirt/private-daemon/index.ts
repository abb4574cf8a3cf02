/** The private libvirtd, for a host on which none runs. To all other code it is only a URI. */
import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { LabError } from "../../../common/errors";
import { homePath } from "../../../common/paths";
import { tryLock, withLock } from "../../host/lock";
import { endOfOutput, tryRun } from "../../host/run";
import type { Progress } from "../../host/wait";
import { listNames } from "../virsh";

export const HYPERVISOR_PROGRAMS = ["libvirtd", "qemu-system-x86_64", "dnsmasq", "iptables", "ip", "pgrep"];

const folder = (): string => homePath("hypervisor");

export function privateUri(): string {
  return `qemu+unix:///system?socket=${encodeURIComponent(join(folder(), "run/libvirt-sock")).replaceAll("%2F", "/")}`;
}

/** Where this host has a path of the hypervisor at that URI. */
export function privatePath(uri: string, path: string): string {
  return uri === privateUri() && path.startsWith("/var/lib/libvirt/") ? join(folder(), path) : path;
}

/** Whether the private libvirtd has been started and not yet removed, running or not. */
export function privateExists(): boolean {
  return existsSync(folder());
}

async function control(action: "start" | "stop"): Promise<void> {
  const result = await tryRun("bash", [join(__dirname, "hypervisor.sh"), action, folder()]);
  if (result.status !== 0) throw new LabError(`Could not ${action} the private libvirtd:\n${endOfOutput(result)}`);
}

export async function startPrivate(progress: Progress): Promise<void> {
  // A socket's path may have 107 bytes, and libvirt's config has no way to quote.
  if (Buffer.byteLength(folder()) > 80 || /["\\\n]/.test(folder())) {
    throw new LabError(`${folder()} cannot hold libvirt's socket. Set OKD_LAB_HOME to a short and plain path.`);
  }
  if (!privateExists()) progress("No libvirtd runs here: starting a private one, with no uplink (usually 10 seconds)");
  await mkdir(folder(), { recursive: true, mode: 0o700 });
  await withLock(homePath("locks/hypervisor"), () => control("start"));
}

/** Keeps the private libvirtd from being removed during work that may not have defined anything in it yet. */
export function keepingPrivate<T>(work: () => Promise<T>): Promise<T> {
  return withLock(homePath("locks/hypervisor-in-use"), work, "shared");
}

/** Stops the private libvirtd and removes its files, unless something is defined in it or another run is using it. */
export async function removePrivateIfIdle(): Promise<void> {
  const release = privateExists() && tryLock(homePath("locks/hypervisor-in-use"));
  if (!release) return;
  try {
    // The daemon may have died, and must run to list what it holds.
    await withLock(homePath("locks/hypervisor"), () => control("start"));
    const lists = ["list", "net-list", "pool-list"].map((command) => listNames(privateUri(), command, "--all"));
    if ((await Promise.all(lists)).flat().length) return;
    await control("stop");
    await rm(folder(), { recursive: true, force: true, maxRetries: 3 });
  } finally {
    release();
  }
}
