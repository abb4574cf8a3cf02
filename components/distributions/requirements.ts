import { digest } from "../../common/digest";
import type { Proxy, Requirements } from "../../common/requirements";
import { addonsOf } from "../addons";
import { labExemptions } from "../config/lab-proxy";
import { libvirtUriOf, type Plan } from "../config/plan";
import type { Environment } from "../config/proxy";
import type { Blueprint } from "./distribution";
import { preparedImageOf } from "./prepared-image";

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
export function requirementsOf(
  { plan, distribution }: Blueprint,
  name: string,
  environment: Environment = process.env,
): Requirements {
  const { nodes, network } = plan;
  const uri = libvirtUriOf(plan, environment);
  const addons = addonsOf({ plan, distribution });
  const uploads = nodes.flatMap((node) => distribution.guest.uploads(plan, node).map(({ content }) => content));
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
    filledGiB: distribution.host.filledGiB,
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
    ranges: distribution.rules.ranges(plan),
    artefacts: distinct([distribution.image.base(plan), ...uploads]),
    images: distinct([
      ...nodes.flatMap((node) => distribution.guest.images(plan, node)),
      ...addons.flatMap(({ images, otherImages = [] }) => [...nodes.flatMap(images), ...otherImages]),
    ]),
    preparedImage: preparedImageOf({ plan, distribution }),
    client: distribution.access.client(plan).programs,
    verifyImage: distribution.guest.tools(plan).busybox,
    mirrors: distribution.image.mirrors(plan),
    sourceAdvice: distribution.host.sourceAdvice ?? "",
    fileProblems: addons.flatMap(({ fileProblems: objections = [] }) => objections),
    proxy: hostProxy(plan),
  };
}
