import { masterOf, type Plan } from "./plan";

export interface HostEntry {
  address: string;
  mac: string;
  /** The node's full name comes first, so that `hostname -f` gives it. */
  names: string[];
}

/** Every node's names. A hosts file has no wildcards, so the master's line names the well-known routes. */
export function hostEntries(plan: Plan, routes: string[]): HostEntry[] {
  return plan.nodes.map((node) => ({
    address: node.address,
    mac: node.mac,
    names: [node.fqdn, ...(node === masterOf(plan) ? routes : [])],
  }));
}

/** Lines for a workstation's hosts file. No short names: every lab has a master01. */
export function workstationHosts(plan: Plan, routes: string[]): string[] {
  return hostEntries(plan, routes).map(({ address, names }) => [address, ...names].join(" "));
}

/** The lab's lines in each node's /etc/hosts. */
export function nodeHosts(plan: Plan): string[] {
  return plan.nodes.map(({ address, fqdn, name }) => `${address} ${fqdn} ${name}`);
}
