/**
 * The keys of the stack config, with their kinds, defaults and descriptions. `npm run generate` makes the reference and
 * the types from them. A key's value is private unless its entry here is `shareable`.
 */
import { optional, z } from "zod";
import { MOST_EXTRA_DISKS } from "../../common/extra-disks";
import { DISTRIBUTIONS, ROLES } from "../../common/node";
import { addons } from "./addon-settings";
import { install, nodeVariables } from "./install-settings";
import { manifests } from "./manifest-settings";
import { userName, users } from "./user-settings";
import * as value from "./values";

const { section, shareable } = value;
const GIB = 1024;

const cpus = value.wholeNumber(1, 256);
const memory = value.sizeMiB(256, 4096 * GIB, "8GiB");
const disk = value.sizeMiB(GIB, 65536 * GIB, "60GiB");
const sha256 = value.matching(/^[0-9a-f]{64}$/, "64 hexadecimal digits", (text) => text.toLowerCase());
const networkName = value.matching(/^\w[\w.:+-]*$/, "the name of a libvirt network, such as default");
const bridgeName = value.matching(/^\w[\w.-]{0,14}$/, "the name of a bridge, such as br0");
const folder = value.matching(/^\/\P{Cc}+$/u, "an absolute path to a folder on the hypervisor");
const source = (description: string): z.ZodOptional<z.ZodType<string>> => value.source.optional().describe(description);

export const libvirtUri = value.matching(
  /^qemu(\+\w+)?:\/\/\S+$/,
  "a libvirt URI such as qemu:///system or qemu+ssh://USER@HOST/system, with no password in it",
  (text) => (URL.parse(text)?.password === "" ? text : ""),
);

const node = section({
  role: shareable(value.oneOf(ROLES).prefault("worker")).describe(
    "The role decides what the node runs. A master with no other nodes also runs the workloads, an `infra` node runs OKD's router and registry, and an `lb` node balances the load of three masters.",
  ),
  address: shareable(value.address.optional()).describe(
    "This is the node's IPv4 address. By default it is computed from the node's name, so adding a node moves no other.",
  ),
  cpus: shareable(cpus.optional()).describe("This node gets this many vCPUs, in place of `machine.cpus`."),
  memory: shareable(memory.optional()).describe("This node gets this much memory, in place of `machine.memory`."),
  disk: shareable(disk.optional()).describe("This node gets a disk of this size, in place of `machine.disk`."),
  disks: z
    .array(shareable(disk), { error: "must be a list of sizes, such as [50GiB]" })
    .max(MOST_EXTRA_DISKS, { error: `can have at most ${MOST_EXTRA_DISKS} sizes` })
    .optional()
    .describe(
      `This node gets a further blank disk of each of these sizes, as \`/dev/vdb\`, \`/dev/vdc\` and so on. It can have up to ${MOST_EXTRA_DISKS}.`,
    ),
  libvirtUri: optional(libvirtUri).describe(
    "This node runs on this hypervisor. A lab on several hypervisors needs `network.bridge`.",
  ),
  variables: nodeVariables,
});

export const schema = section({
  distribution: shareable(value.oneOf(DISTRIBUTIONS).prefault("okd")).describe(
    "The lab runs either OKD 3.11 on CentOS 7, or Kubernetes installed by kubeadm on Debian 12.",
  ),
  kubernetesVersion: shareable(value.oneOf(["1.34", "1.17"]).optional()).describe(
    "The `kubernetes` distribution installs this version. The default, 1.34, uses containerd, and 1.17 uses Docker.",
  ),
  domain: shareable(value.domain.prefault("okd.test")).describe(
    "This is the lab's DNS domain. Nodes are named `NAME.DOMAIN`, and routes are named `*.apps.DOMAIN`.",
  ),
  network: section({
    cidr: shareable(value.cidr.optional()).describe(
      "The nodes get their addresses from this range, whose first address is the gateway and the DNS server. Give each lab its own range. The default is `192.168.123.0/24`.",
    ),
    existing: shareable(networkName.optional()).describe(
      "The lab joins this libvirt network instead of making its own. The network `default` implies the range `192.168.122.0/24`, and any other needs `network.cidr`.",
    ),
    mode: shareable(value.oneOf(["nat", "route"]).optional()).describe(
      "The lab's own network forwards traffic in this mode. The default is `nat`, and `route` lets other networks reach the nodes.",
    ),
    bridge: shareable(bridgeName.optional()).describe(
      "The nodes join this bridge instead of a libvirt network. Every hypervisor must have it. Set `network.cidr` too.",
    ),
    gateway: shareable(value.address.optional()).describe(
      "On a bridge, the nodes use this router. The default is the first address of `network.cidr`.",
    ),
    dns: shareable(value.address.optional()).describe(
      "On a bridge, the nodes use this DNS server. The default is the gateway.",
    ),
  }).prefault({}),
  machine: section({
    cpus: shareable(cpus.prefault(2)).describe("Each node gets this many vCPUs, unless it sets its own number."),
    memory: shareable(memory.prefault("8GiB")).describe("Each node gets this much memory, such as `16GiB`."),
    disk: shareable(disk.prefault("60GiB")).describe("Each node gets a thin-provisioned disk of this size."),
  }).prefault({}),
  nodes: z
    .record(z.string(), node, { error: "must be a map from names to nodes, such as master01: {role: master}" })
    .prefault({ master01: { role: "master" }, node01: {}, node02: {} })
    .describe("This map lists up to 250 nodes by name. By default the lab has master01, node01 and node02."),
  adminUser: shareable(userName.prefault("admin")).describe(
    "The cluster's admin user has this name. The user gets a client certificate, the role binding `okd-lab-admin` and, on OKD, a password.",
  ),
  adminPassword: optional(value.adminPassword).describe(
    "The admin user logs in with this password. By default the lab generates one. Set your own with `pulumi config set --secret adminPassword`.",
  ),
  users,
  manifests,
  install,
  startFrom: source(
    "The lab starts from this pack, a path or a URL, and installs nothing. The pack's config then takes the place of the defaults.",
  ),
  extraImages: value.imageNames.describe("The lab preloads these container images on every node."),
  libvirtUri: optional(libvirtUri).describe(
    "The lab runs on this hypervisor. The default is `LIBVIRT_DEFAULT_URI`, or else `qemu:///system`. With `qemu+ssh://`, the nodes are reached through that host.",
  ),
  sources: section({
    guestImage: source("The nodes boot from this qcow2 cloud image, in place of CentOS 7 GenericCloud 2211."),
    guestImageSha256: shareable(sha256.optional()).describe("`sources.guestImage` must have this SHA-256 checksum."),
    installer: source(
      "This installer replaces openshift-ansible 3.11.1159-1. Give a folder, or a tar archive with one folder at its top.",
    ),
    rpms: source(
      "This yum repository replaces the CentOS vault and EPEL's archive. It must hold CentOS 7, Origin 3.11 and Ansible 2.9, and its `epel-release` must be the one from CentOS extras.",
    ),
    images: source(
      "Container images come from this registry or folder. A registry (`http://HOST:5000/PREFIX`) holds each image without its original host name. A folder holds skopeo's `dir:` copies at `FOLDER/FULL-NAME`.",
    ),
    client: source("`lab env` takes `oc` or `kubectl` from this folder or tar archive, in place of `oc` 3.11.0."),
  }).prefault({}),
  proxy: section({
    url: optional(value.proxy).describe(
      "The lab uses this HTTP proxy, or no proxy if the value is `none`. The default is `HTTPS_PROXY`, or else `HTTP_PROXY`. If the URL has a password, set it with `pulumi config set --secret --path proxy.url`.",
    ),
    noProxy: shareable(value.hostList.optional()).describe(
      "These hosts are reached without the proxy, as the lab itself always is. The default is `NO_PROXY`.",
    ),
    caFile: shareable(value.pemFile.optional()).describe("This PEM file holds the CA of a proxy that intercepts TLS."),
  }).prefault({}),
  storagePath: shareable(folder.optional()).describe(
    "The lab's storage pool is this folder on the hypervisor. By default it is under `/var/lib/libvirt/images`, where AppArmor and SELinux expect it.",
  ),
  addons,
  preparedImages: shareable(value.flag.prefault(true)).describe(
    "When this is true, the nodes boot from a cached image that already has their packages and container images.",
  ),
  allowUndersized: shareable(value.flag.prefault(false)).describe(
    "When this is true, a node below the minimum size gives only a warning, and OKD skips its memory and disk checks.",
  ),
});

export type Config = z.output<typeof schema>;

/** Config as the user wrote it, by key, without the `okd-lab:` prefix. */
export type RawConfig = Record<string, unknown>;

export const NAMESPACE = "okd-lab";
