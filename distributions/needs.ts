import { addonsOf } from "../addons";
import { digest } from "../plan/digest";
import type { Needs } from "../plan/needs";
import { libvirtUriOf, type Plan } from "../plan/plan";
import { labExemptions, type Proxy } from "../plan/proxy";
import type { Blueprint } from ".";

/** On this host, for every distribution. */
export const PROGRAMS = ["virsh", "qemu-img", "genisoimage", "skopeo", "ssh", "ssh-keygen", "tar", "curl", "flock"];

/** For this host's downloads, where the stack file has said more than the environment does. */
export function hostProxy(plan: Plan): Proxy | undefined {
  const { configured, caFile, url } = plan.proxy;
  return configured || caFile || url ? { ...plan.proxy, noProxy: labExemptions(plan) } : undefined;
}

function distinct<T>(all: T[]): T[] {
  return [...new Map(all.map((each) => [digest(each), each])).values()];
}

/** `name` is the lab's name in libvirt. */
export function needsOf({ plan, distribution }: Blueprint, name: string): Needs {
  const { nodes, network } = plan;
  const uploads = nodes.flatMap((node) => distribution.uploads(plan, node).map(({ content }) => content));
  return {
    uri: libvirtUriOf(plan, process.env),
    programs: PROGRAMS,
    machines: nodes.map(({ name: node, cpus, memoryMiB, diskGiB }) => ({
      node,
      domain: `${name}-${node}`,
      cpus,
      memoryMiB,
      diskGiB,
    })),
    filledGiB: distribution.filledGiB,
    // AppArmor and SELinux expect disks under this tree.
    storagePath: plan.storagePath ?? `/var/lib/libvirt/images/${name}`,
    allowUndersized: plan.allowUndersized,
    network: { name: network.existing ?? name, cidr: network.cidr, existing: network.existing !== undefined },
    ranges: distribution.ranges(plan),
    artefacts: distinct([distribution.guestImage(plan), ...uploads]),
    images: distinct([
      ...nodes.flatMap((node) => distribution.images(plan, node)),
      ...addonsOf({ plan, distribution }).flatMap(({ images, otherImages = [] }) => [
        ...nodes.flatMap(images),
        ...otherImages,
      ]),
    ]),
    mirrors: distribution.mirrors(plan),
    otherwise: distribution.otherwise ?? "",
    objections: distribution.objections(plan),
    proxy: hostProxy(plan),
  };
}
