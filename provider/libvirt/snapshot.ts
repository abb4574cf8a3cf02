/** One VM's snapshots, which live inside its disk. The user's own have other names, and are left alone. */
import type { Vm } from "../../common/machine-inputs";
import { HOST_SYSTEM } from "../host/systems";
import { withSafeCaching } from "./domain-xml";
import { daemonVersion, define, isLocal, listNames, virsh } from "./virsh";

export const SNAPSHOT_PREFIX = "okd-lab-";

export async function snapshotsOf({ uri, name }: Pick<Vm, "uri" | "name">): Promise<string[]> {
  return (await listNames(uri, "snapshot-list", "--domain", name)).filter((id) => id.startsWith(SNAPSHOT_PREFIX));
}

/** Some versions of libvirt save a snapshot with memory and cannot restore it. See the release notes of 11.4. */
export async function revertWarning(uri: string): Promise<string | undefined> {
  const { major, minor } = await daemonVersion(uri);
  if (major !== 11 || (minor !== 2 && minor !== 3)) return undefined;
  if (isLocal(uri) && HOST_SYSTEM?.name === "Debian") return undefined;
  return (
    `${uri} has libvirt 11.${minor}, which cannot restore a running lab's snapshot unless its distribution has ` +
    "patched it, as Debian 13 has. Upgrade libvirt before a restore. The snapshot itself is sound."
  );
}

/** The snapshot includes the memory, unless the VM is off. */
export async function createSnapshot({ uri, name }: Pick<Vm, "uri" | "name">, id: string): Promise<void> {
  await virsh(uri, "snapshot-create-as", "--domain", name, "--name", id, "--atomic");
}

/** The VM is then paused or off, as it was. `--force` allows for a size that has changed since. */
export async function revertSnapshot({ uri, name }: Pick<Vm, "uri" | "name">, id: string): Promise<void> {
  // A snapshot brings back the definition that the VM had then.
  const saved = await virsh(uri, "snapshot-dumpxml", "--security-info", "--domain", name, "--snapshotname", id);
  const safe = withSafeCaching(saved);
  if (safe !== saved) await define(uri, "snapshot-create", safe, "--redefine", "--domain", name);
  // Memory that the host has saved at its shutdown would no longer fit the disk.
  await virsh(uri, "managedsave-remove", "--domain", name);
  await virsh(uri, "snapshot-revert", "--domain", name, "--snapshotname", id, "--force");
}

export async function deleteSnapshot({ uri, name }: Pick<Vm, "uri" | "name">, id: string): Promise<void> {
  await virsh(uri, "snapshot-delete", "--domain", name, "--snapshotname", id);
}
