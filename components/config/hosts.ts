import type { HostEntry, Node } from "../../common/node";
import type { Plan } from "./plan";

/** The node that serves routes, and the names of those that every install has. */
export interface Routing {
  router: Node;
  routes: string[];
}

/** Every node's names. A hosts file has no wildcards, so the router's line names the well-known routes. */
export function hostEntries(plan: Plan, { router, routes }: Routing): HostEntry[] {
  return plan.nodes.map((node) => ({
    address: node.address,
    mac: node.mac,
    names: [node.fqdn, ...(node === router ? routes : [])],
  }));
}

/** Lines for a workstation's hosts file. No short names: every lab has a master01. */
export function workstationHosts(plan: Plan, routing: Routing): string[] {
  return hostEntries(plan, routing).map(({ address, names }) => [address, ...names].join(" "));
}

/** The lab's lines in each node's /etc/hosts. */
export function nodeHosts(plan: Plan): string[] {
  return plan.nodes.map(({ address, fqdn, name }) => `${address} ${fqdn} ${name}`);
}
