/** The stack config: its keys, kinds, defaults and meanings. `npm run generate` makes the reference and the types from it. */
import { z } from "zod";
import { DISTRIBUTIONS, ROLES } from "../../common/node";
import { addons } from "./addon-settings";
import * as value from "./values";

const { section } = value;
const GIB = 1024;
export const COMPONENTS = ["monitoring", "service-catalog", "metrics-server"] as const;

const cpus = value.wholeNumber(1, 256);
const memory = value.sizeMiB(256, 4096 * GIB, "8GiB");
const disk = value.sizeMiB(GIB, 65536 * GIB, "60GiB");
const sha256 = value.matching(/^[0-9a-f]{64}$/, "64 hexadecimal digits", (text) => text.toLowerCase());

const source = (holds: string): z.ZodOptional<z.ZodType<string>> => value.source.optional().describe(holds);

export const libvirtUri = value.matching(
  /^qemu(\+\w+)?:\/\/\S+$/,
  "a libvirt URI such as qemu:///system or qemu+ssh://USER@HOST/system, with no password in it",
  (text) => (URL.parse(text)?.password === "" ? text : ""),
);

const node = section({
  role: value
    .oneOf(ROLES)
    .prefault("worker")
    .describe(
      "A master alone also runs the workloads. `infra` takes OKD's router and registry, and `lb` fronts three masters.",
    ),
  address: value.address
    .optional()
    .describe("By default computed from the name, so that adding a node moves no other."),
  cpus: cpus.optional().describe("In place of `machine.cpus`."),
  memory: memory.optional().describe("In place of `machine.memory`."),
  disk: disk.optional().describe("In place of `machine.disk`."),
  libvirtUri: libvirtUri.optional().describe("This node's hypervisor. Nodes on several need `network.bridge`."),
  variables: section({
    openshift_node_group_name: value
      .matching(/^[a-z0-9][a-z0-9.-]*$/, "the name of a node group, such as node-config-compute")
      .optional()
      .describe(
        "On OKD, this node's group: one of the installer's, or of your `openshift_node_groups`. By default it follows from the role.",
      ),
  }).optional(),
});

export const schema = section({
  distribution: value.oneOf(DISTRIBUTIONS).prefault("okd").describe("OKD 3.11 on CentOS 7, or kubeadm on Debian 12."),
  kubernetesVersion: value
    .oneOf(["1.34", "1.17"])
    .optional()
    .describe("For the `kubernetes` distribution: 1.34 with containerd, the default, or 1.17 with Docker."),
  domain: value.domain.prefault("okd.test").describe("Nodes are `NAME.DOMAIN`, and routes `*.apps.DOMAIN`."),
  network: section({
    cidr: value.cidr
      .optional()
      .describe(
        "The nodes' range, whose first address is gateway and DNS server. Give each lab its own. By default `192.168.123.0/24`.",
      ),
    existing: value
      .matching(/^\w[\w.:+-]*$/, "the name of a libvirt network, such as default")
      .optional()
      .describe(
        "A libvirt network to join instead of making one. `default` implies `192.168.122.0/24`; any other needs `cidr`.",
      ),
    mode: value
      .oneOf(["nat", "route"])
      .optional()
      .describe("For the lab's own network: `nat`, the default, or `route`, which lets other networks in."),
    bridge: value
      .matching(/^\w[\w.-]{0,14}$/, "the name of a bridge, such as br0")
      .optional()
      .describe("A bridge that every hypervisor has, in place of a libvirt network. It needs `cidr`."),
    gateway: value.address.optional().describe("On a bridge: the router, if it is not the range's first address."),
    dns: value.address.optional().describe("On a bridge: the name server, if it is not the gateway."),
  }).prefault({}),
  machine: section({
    cpus: cpus.prefault(2).describe("Every node's vCPUs."),
    memory: memory.prefault("8GiB").describe("Every node's memory, with its unit."),
    disk: disk.prefault("60GiB").describe("Every node's disk. It takes only the space that it uses."),
  }).prefault({}),
  nodes: z
    .record(z.string(), node, { error: "must be a map from names to nodes, such as master01: {role: master}" })
    .prefault({ master01: { role: "master" }, node01: {}, node02: {} })
    .describe("The nodes by name, 250 at most. By default master01, node01 and node02."),
  adminUser: value
    .matching(/^[A-Za-z0-9][\w.@-]{0,62}$/, "a user name of up to 63 letters, digits and . _ @ -")
    .prefault("admin")
    .describe("Gets a client certificate, a password on OKD, and the binding `okd-lab-admin`."),
  adminPassword: value.password
    .optional()
    .describe("Generated when absent. Set it with `pulumi config set --secret adminPassword`."),
  install: section({
    attempts: value
      .wholeNumber(1, 20)
      .prefault(3)
      .describe("How often one `up` tries each phase of the install before it gives up."),
    components: z
      .array(value.oneOf(COMPONENTS), { error: "must be a list, such as [monitoring]" })
      .prefault([])
      .describe("Parts of OKD to switch on, with their images."),
    variables: z
      .record(z.string(), z.unknown(), { error: "must be a map from names to values" })
      .prefault({})
      .describe("Inventory variables, which win over ours. Those that cannot work in a lab are refused."),
  }).prefault({}),
  extraImages: z
    .array(value.imageName, { error: "must be a list of image names" })
    .prefault([])
    .describe("Preloaded on every node."),
  libvirtUri: libvirtUri
    .optional()
    .describe(
      "By default `LIBVIRT_DEFAULT_URI`, then `qemu:///system`. With `qemu+ssh://`, the guests are reached through that host.",
    ),
  sources: section({
    guestImage: source("A qcow2 cloud image, in place of CentOS 7 GenericCloud 2211."),
    guestImageSha256: sha256.optional().describe("The checksum of `guestImage`."),
    installer: source(
      "A folder, or a tar archive with one folder at its top, in place of openshift-ansible 3.11.1159-1.",
    ),
    rpms: source(
      "One yum repository with CentOS 7, Origin 3.11 and Ansible 2.9, in place of the CentOS vault and EPEL's archive. Its `epel-release` must be the one from extras.",
    ),
    images: source(
      "A registry (`http://HOST:5000/PREFIX`, with each image's own host left out), or a folder with skopeo's `dir:` copies at `FOLDER/FULL-NAME`.",
    ),
    client: source("A folder or tar archive with `oc` or `kubectl` for `lab env`, in place of `oc` 3.11.0."),
  }).prefault({}),
  proxy: section({
    url: value.proxy
      .optional()
      .describe(
        "By default `HTTPS_PROXY`, then `HTTP_PROXY`; `none` is no proxy. With a password, set it by `pulumi config set --secret --path proxy.url`.",
      ),
    noProxy: value.hostList.optional().describe("What goes direct, beside the lab itself. By default `NO_PROXY`."),
    caFile: value
      .matching(/^\P{Cc}+$/u, "the path of a PEM file")
      .optional()
      .describe("The CA of a proxy that opens TLS, in PEM form."),
  }).prefault({}),
  storagePath: value
    .matching(/^\/\P{Cc}+$/u, "an absolute path to a folder on the hypervisor")
    .optional()
    .describe("The pool's folder. By default under `/var/lib/libvirt/images`, where AppArmor and SELinux expect it."),
  addons,
  preparedImages: value.flag
    .prefault(true)
    .describe("Boots the nodes from a cached image that has their packages and container images."),
  allowUndersized: value.flag
    .prefault(false)
    .describe("Turns the least sizes into warnings, and OKD's memory and disk checks off."),
});

export type Config = z.output<typeof schema>;

/** Config as the user wrote it, by key, without the `okd-lab:` prefix. */
export type RawConfig = Record<string, unknown>;

export const NAMESPACE = "okd-lab";
