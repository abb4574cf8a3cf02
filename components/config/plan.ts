import { addressFor, gatewayOf, macFor } from "../../common/addresses";
import { type Node, type Role, ROLES } from "../../common/node";
import type { Pack } from "../../common/packs/format";
import type { Proxy } from "../../common/requirements";
import { addons } from "./addon-settings";
import { chooseProxy, type Environment } from "./proxy";
import type { Config, RawConfig } from "./schema";
import { withoutRawMarks } from "./templates";
import { isTrue } from "./values";

export interface PlannedPack extends Pack {
  /** The name under which its description is kept while the lab stands. */
  stack: string;
  /** Whether an `up` on this host has begun to start the lab from it. */
  isStarted: boolean;
}

/** The lab that a config describes, with every default filled in. */
export interface Plan extends Omit<Config, "nodes" | "machine" | "network" | "proxy"> {
  /** Here `variables` has the expressions too, and `expressions` tells which those are. */
  install: Config["install"];
  /** The inventory variables of the nodes that have any but their group, by name. A Node is public, and these are not. */
  nodeVariables: Record<string, RawConfig>;
  proxy: Proxy;
  network: Config["network"] & { cidr: string; gateway: string; dns: string };
  /** By role, the masters first, and then by name. */
  nodes: Node[];
  /** The pack that `startFrom` names. */
  pack?: PlannedPack;
}

/** Whether the variables ask for the registry on NFS and name no server, which the NFS add-on then is. */
export function hasRegistryOnLabNfs(variables: RawConfig): boolean {
  return (
    variables.openshift_hosted_registry_storage_kind === "nfs" && !variables.openshift_hosted_registry_storage_host
  );
}

/** KubeSphere needs a default StorageClass, and OKD's registry may need an NFS server. */
function withImplied(
  { addons: chosen, distribution }: Pick<Config, "addons" | "distribution">,
  variables: RawConfig,
): Config["addons"] {
  const hasRegistry = distribution === "okd" && isTrue(variables.openshift_hosted_manage_registry ?? true);
  const registry = hasRegistry && hasRegistryOnLabNfs(variables);
  if (!chosen.kubesphere && !registry) return chosen;
  const nfs = chosen.nfs ?? addons.parse({ nfs: true }).nfs;
  return { ...chosen, nfs: nfs && { ...nfs, registry: nfs.registry || registry } };
}

function variablesByNode(nodes: Config["nodes"]): Plan["nodeVariables"] {
  const byNode = Object.entries(nodes).flatMap(([name, { variables = {} }]) => {
    const own = Object.entries(variables).filter(([variable]) => variable !== "openshift_node_group_name");
    return own.length ? [[name.toLowerCase(), withoutRawMarks(Object.fromEntries(own))] as const] : [];
  });
  return Object.fromEntries(byNode);
}

export function makePlan({ nodes, machine, network, proxy, ...settings }: Config, environment: Environment): Plan {
  const cidr = network.cidr ?? (network.existing === "default" ? "192.168.122.0/24" : "192.168.123.0/24");
  const gateway = network.gateway ?? gatewayOf(cidr);
  const planned = Object.entries(nodes).map(([key, node]): Node => {
    const name = key.toLowerCase();
    const group = node.variables?.openshift_node_group_name;
    const address = node.address ?? addressFor(name, cidr);
    return {
      name,
      fqdn: `${name}.${settings.domain}`,
      role: node.role,
      address,
      mac: macFor(address),
      cpus: node.cpus ?? machine.cpus,
      memoryMiB: node.memory ?? machine.memory,
      diskGiB: Math.ceil((node.disk ?? machine.disk) / 1024),
      ...(node.libvirtUri && { libvirtUri: node.libvirtUri }),
      ...(group && { group }),
      ...(node.disks?.length && { extraDisksGiB: node.disks.map((size) => Math.ceil(size / 1024)) }),
    };
  });
  const order = (node: Node): string => `${ROLES.indexOf(node.role)} ${node.name}`;
  const variables = { ...withoutRawMarks(settings.install.variables), ...settings.install.expressions };
  return {
    ...settings,
    install: { ...settings.install, variables },
    nodeVariables: variablesByNode(nodes),
    addons: withImplied(settings, variables),
    proxy: chooseProxy(proxy, environment),
    network: { ...network, cidr, gateway, dns: network.dns ?? gateway },
    nodes: planned.sort((a, b) => (order(a) < order(b) ? -1 : 1)),
  };
}

/** The first master, which runs the playbooks. */
export function masterOf(plan: Plan): Node {
  const master = plan.nodes.find((node) => node.role === "master");
  if (!master) throw new Error("A checked plan has a master.");
  return master;
}

export function withRole(plan: Plan, ...roles: Role[]): Node[] {
  return plan.nodes.filter((node) => roles.includes(node.role));
}

/** The nodes that can join and leave a running cluster. */
export function joinersOf(plan: Plan): Node[] {
  return withRole(plan, "infra", "worker");
}

/** The cluster's nodes: all but the load balancer. */
export function membersOf(plan: Plan): Node[] {
  return withRole(plan, "master", "infra", "worker");
}

/** The hypervisor of this node, or else of the first master. */
export function libvirtUriOf(plan: Plan, environment: Environment, node: Node = masterOf(plan)): string {
  return node.libvirtUri ?? plan.libvirtUri ?? (environment.LIBVIRT_DEFAULT_URI || "qemu:///system");
}

/** Every hypervisor that has a node, the first master's first. */
export function hypervisorsOf(plan: Plan, environment: Environment): string[] {
  return [...new Set(plan.nodes.map((node) => libvirtUriOf(plan, environment, node)))];
}
