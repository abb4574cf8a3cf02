/** Gives a VM that exists its further disks, and takes away those that it should no longer have. */
import { basename } from "node:path";
import { LabError } from "../../common/errors";
import type { HypervisorRef } from "../../common/libvirt";
import { extraDisk, seedDisk } from "./domain-xml";
import { define, virsh } from "./virsh";
import { texts, toXml } from "./xml";

const DISK = /<disk [^]*?<\/disk>/g;

interface Paths {
  seedPath: string;
  extraDiskPaths: string[];
}

function fileOf(disk: string): string {
  return texts(disk, "disk/source/$file")[0] ?? "";
}

function targetOf(disk: string): string {
  return texts(disk, "disk/target/$dev")[0] ?? "";
}

/** An external snapshot of the user's puts a file with another ending in a volume's place. */
function isVolume(disk: string, path: string): boolean {
  return basename(fileOf(disk)).startsWith(basename(path).replace(/qcow2$/, ""));
}

/**
 * Edits the text of a definition as libvirt prints it, so that all the user has added stays as it is. A definition that
 * has just these disks already comes back unchanged.
 */
export function withExtraDisks(xml: string, owner: string, { seedPath, extraDiskPaths }: Paths): string {
  const others = (xml.match(DISK) ?? []).filter((disk) => targetOf(disk) !== "vda" && fileOf(disk) !== seedPath);
  const ours = others.filter((disk) => basename(fileOf(disk)).includes(`.${owner}.`));
  const removed = ours.filter((disk) => !extraDiskPaths.some((path) => isVolume(disk, path)));
  const added = extraDiskPaths.flatMap((path, index) =>
    ours.some((disk) => isVolume(disk, path)) ? [] : toXml({ disk: extraDisk(path, index) }),
  );
  const trimmed = xml.replace(DISK, (disk) => (removed.includes(disk) ? "" : disk));
  if (!added.length) return trimmed;

  const foreign = others.filter((disk) => !ours.includes(disk) && targetOf(disk).startsWith("vd"));
  if (foreign.length) {
    const [name] = texts(xml, "domain/name");
    throw new LabError(
      `${name} has a disk that the lab has not attached (${foreign.map(targetOf).join(", ")}), and the guest could ` +
        `give it the name of one of the node's disks. The VM was left as it is. Detach that disk, or move it to ` +
        `another bus than virtio, with: virsh edit ${name}`,
    );
  }
  return trimmed
    .replace(DISK, (disk) => (fileOf(disk) === seedPath ? toXml({ disk: seedDisk(seedPath, true) }) : disk))
    .replace("</devices>", (end) => added.join("") + end);
}

/** The VM's definition with just these further disks. It is undefined if the VM has just those already. */
export async function changedDefinition(site: HypervisorRef, name: string, paths: Paths): Promise<string | undefined> {
  const stored = await virsh(site.uri, "dumpxml", "--inactive", "--security-info", "--domain", name);
  const changed = withExtraDisks(stored, site.owner, paths);
  return changed === stored ? undefined : changed;
}

/** For a VM that is off. Memory that the host has saved at its shutdown would bring the old disks back. */
export async function redefine(uri: string, name: string, xml: string): Promise<void> {
  await virsh(uri, "managedsave-remove", "--domain", name);
  await define(uri, "define", xml);
}
