import { addressFor, gatewayOf, macFor } from "./addresses";
import { addons } from "./addon-settings";
import { digest } from "./digest";
import { chooseProxy, type Environment, type Proxy } from "./proxy";
import type { Config, Role } from "./schema";

export interface Size {
  cpus: number;
  memoryMiB: number;
  diskGiB: number;
}

export interface Node extends Size {
  name: string;
  fqdn: string;
  role: Role;
  address: string;
  mac: string;
}

/** The lab that a config describes, with every default filled in. */
export interface Plan extends Omit<Config, "nodes" | "machine" | "network" | "proxy"> {
  proxy: Proxy;
  network: { cidr: string; gateway: string; existing?: string };
  /** The master first, then the workers by name. */
  nodes: Node[];
}

/** KubeSphere needs a default StorageClass. */
function withImplied(chosen: Config["addons"]): Config["addons"] {
  return chosen.kubesphere && !chosen.nfs ? { ...chosen, nfs: addons.parse({ nfs: true }).nfs } : chosen;
}

export function makePlan({ nodes, machine, network, proxy, ...settings }: Config, environment: Environment): Plan {
  const cidr = network.cidr ?? (network.existing === "default" ? "192.168.122.0/24" : "192.168.123.0/24");
  const planned = Object.entries(nodes).map(([key, node]): Node => {
    const name = key.toLowerCase();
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
    };
  });
  const order = (node: Node): string => `${node.role} ${node.name}`;
  return {
    ...settings,
    addons: withImplied(settings.addons),
    proxy: chooseProxy(proxy, environment),
    network: { ...network, cidr, gateway: gatewayOf(cidr) },
    nodes: planned.sort((a, b) => (order(a) < order(b) ? -1 : 1)),
  };
}

export function masterOf(plan: Plan): Node {
  const master = plan.nodes.find((node) => node.role === "master");
  if (!master) throw new Error("A checked plan has a master.");
  return master;
}

export function workersOf(plan: Plan): Node[] {
  return plan.nodes.filter((node) => node.role === "worker");
}

/** The name of a lab's network and pool, and the start of its domains' and volumes' names. */
export function libvirtName(project: string, stack: string, lab = "lab"): string {
  return [project, stack, ...(lab === "lab" ? [] : [lab])].join("-");
}

/** The bridge of the lab's own network. The same every time, so that a firewall rule for it lasts. */
export function bridgeOf(name: string): string {
  return `okd-${digest(name, 8)}`;
}

export function libvirtUriOf(plan: Plan, environment: Environment): string {
  return plan.libvirtUri ?? (environment.LIBVIRT_DEFAULT_URI || "qemu:///system");
}
