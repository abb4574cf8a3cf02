import { digest } from "../../common/digest";
import { bytesOf, disksOf, type Pack } from "../../common/packs/format";
import type { Proxy, Requirements } from "../../common/requirements";
import { addonsOf } from "../addons";
import { labExemptions } from "../config/lab-proxy";
import { libvirtUriOf, type Plan } from "../config/plan";
import type { Environment } from "../config/proxy";
import { packedPlan } from "../packs/planned";
import type { Blueprint } from "./distribution";
import { imagesOf } from "./node-images";
import { preparedImageOf } from "./prepared-image";

/** The programs that this host needs for every distribution. */
export const PROGRAMS = ["virsh", "qemu-img", "genisoimage", "skopeo", "ssh", "ssh-keygen", "tar", "curl", "flock"];

/** Room for what a packed node writes until its cluster is healthy. */
const GIB_OF_FIRST_BOOT = 0.5;

/** The proxy for this host's downloads. Undefined if neither the config nor the environment says anything of one. */
export function hostProxy(plan: Plan): Proxy | undefined {
  const { configured, caFile, url } = plan.proxy;
  return configured || caFile || url ? { ...plan.proxy, noProxy: labExemptions(plan) } : undefined;
}

function distinct<T>(all: T[]): T[] {
  return [...new Map(all.map((each) => [digest(each), each])).values()];
}

/** A lab needs no source for what its pack has. */
function withoutPacked(all: Requirements, { plan, distribution }: Blueprint, pack: Pack): Requirements {
  const inRegistry = addonsOf({ plan: packedPlan(pack), distribution }).flatMap(({ otherImages = [] }) => otherImages);
  const packed = new Set([...pack.nodes.flatMap(({ images }) => images), ...inRegistry.map(({ name }) => name)]);
  const packedGiB = bytesOf(disksOf(pack)) / 2 ** 30;
  return {
    ...all,
    packedGiB,
    filledGiB: packedGiB / plan.nodes.length + GIB_OF_FIRST_BOOT,
    artefacts: [],
    images: all.images.filter(({ name }) => !packed.has(name)),
    mirrors: [],
  };
}

/** `name` is the lab's name in libvirt. */
export function requirementsOf(lab: Blueprint, name: string, environment: Environment = process.env): Requirements {
  const { plan, distribution } = lab;
  const { nodes, network } = plan;
  const uri = libvirtUriOf(plan, environment);
  const addons = addonsOf(lab);
  const ofNodes = nodes.map((node) => imagesOf(lab, node));
  const clusterImages = ofNodes.flatMap(({ cluster }) => cluster);
  const addonImages = addons.flatMap(({ images, otherImages = [] }) => [...nodes.flatMap(images), ...otherImages]);
  const manifestImages = ofNodes.flatMap(({ manifests }) => manifests);
  const uploads = nodes.flatMap((node) => distribution.guest.uploads(plan, node).map(({ content }) => content));
  const all: Requirements = {
    name,
    uri,
    programs: PROGRAMS,
    machines: nodes.map((node) => {
      const { cpus, memoryMiB, diskGiB, extraDisksGiB } = node;
      const machine = {
        node: node.name,
        domain: `${name}-${node.name}`,
        cpus,
        memoryMiB,
        diskGiB,
        ...(extraDisksGiB && { extraDisksGiB }),
      };
      const hypervisor = libvirtUriOf(plan, environment, node);
      return hypervisor === uri ? machine : { ...machine, uri: hypervisor };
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
    images: distinct([...clusterImages, ...addonImages, ...manifestImages]),
    preparedImage: preparedImageOf(lab),
    client: distribution.access.client(plan).programs,
    verifyImage: distribution.guest.tools(plan).busybox,
    mirrors: distribution.image.mirrors(plan),
    sourceAdvice: distribution.host.sourceAdvice ?? "",
    fileProblems: addons.flatMap((addon) => addon.fileProblems ?? []),
    proxy: hostProxy(plan),
  };
  return plan.pack ? withoutPacked(all, lab, plan.pack) : all;
}
