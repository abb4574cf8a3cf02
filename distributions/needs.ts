import { addonsOf } from "../addons";
import { digest } from "../plan/digest";
import type { Needs } from "../plan/needs";
import { libvirtUriOf, type Plan } from "../plan/plan";
import { type Environment, labExemptions, type Proxy } from "../plan/proxy";
import type { Blueprint } from ".";
import { layerOf } from "./layer";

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
export function needsOf(
  { plan, distribution }: Blueprint,
  name: string,
  environment: Environment = process.env,
): Needs {
  const { nodes, network } = plan;
  const uri = libvirtUriOf(plan, environment);
  const addons = addonsOf({ plan, distribution });
  const uploads = nodes.flatMap((node) => distribution.uploads(plan, node).map(({ content }) => content));
  return {
    name,
    uri,
    programs: PROGRAMS,
    machines: nodes.map((node) => {
      const [{ cpus, memoryMiB, diskGiB }, own] = [node, libvirtUriOf(plan, environment, node)];
      return {
        node: node.name,
        domain: `${name}-${node.name}`,
        cpus,
        memoryMiB,
        diskGiB,
        ...(own !== uri && { uri: own }),
      };
    }),
    filledGiB: distribution.filledGiB,
    // AppArmor and SELinux expect disks under this tree.
    storagePath: plan.storagePath ?? `/var/lib/libvirt/images/${name}`,
    allowUndersized: plan.allowUndersized,
    network: {
      name: network.existing ?? name,
      cidr: network.cidr,
      existing: network.existing !== undefined,
      bridge: network.bridge,
      domain: plan.domain,
    },
    ranges: distribution.ranges(plan),
    artefacts: distinct([distribution.guestImage(plan), ...uploads]),
    images: distinct([
      ...nodes.flatMap((node) => distribution.images(plan, node)),
      ...addons.flatMap(({ images, otherImages = [] }) => [...nodes.flatMap(images), ...otherImages]),
    ]),
    layer: layerOf({ plan, distribution }),
    client: distribution.client(plan).programs,
    verifyImage: distribution.tools(plan).busybox,
    mirrors: distribution.mirrors(plan),
    otherwise: distribution.otherwise ?? "",
    objections: addons.flatMap(({ objections = [] }) => objections),
    proxy: hostProxy(plan),
  };
}
