/** A lab's nodes, and their names in libvirt. */
import { digest } from "./digest";
import { shortName } from "./stack-name";

export const DISTRIBUTIONS = ["okd", "kubernetes"] as const;
export type DistributionName = (typeof DISTRIBUTIONS)[number];

export const ROLES = ["master", "lb", "infra", "worker"] as const;

export type Role = (typeof ROLES)[number];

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
  /** Where it has a hypervisor of its own. */
  libvirtUri?: string;
  /** Where it names its OKD node group. */
  group?: string;
  /** Where it has further disks: their sizes. */
  extraDisksGiB?: number[];
}

/** Whether only a new install can make a node of this role. */
export function isControlPlane(role: string | undefined): boolean {
  return role === "master" || role === "lb";
}

/** The name of a lab's network and pool, and the start of its domains' and volumes' names. */
export function libvirtName(project: string, stack: string, lab = "lab"): string {
  return [project, shortName(stack), ...(lab === "lab" ? [] : [lab])].join("-");
}

/** The bridge of the lab's own network. The same every time, so that a firewall rule for it lasts. */
export function bridgeOf(name: string): string {
  return `okd-${digest(name, 8)}`;
}

export interface HostEntry {
  address: string;
  mac: string;
  /** The node's full name comes first, so that `hostname -f` gives it. */
  names: string[];
}

/** But for `via`, the same shape as the connection of a `remote.Command`. */
export interface Connection {
  host: string;
  port?: number;
  user: string;
  privateKey: string;
  /** One `authorized_keys` line. No other server is accepted. */
  hostKey: string;
  /** The URI of the remote hypervisor through which the node is reached. */
  via?: string;
}
