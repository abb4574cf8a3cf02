import type { HostEntry, Node } from "../../common/node";
import type { Plan } from "./plan";

/** Every node's names. A hosts file has no wildcards, so the router's line names the well-known routes. */
export function hostEntries(plan: Plan, { router, routes }: { router: Node; routes: string[] }): HostEntry[] {
  return plan.nodes.map((node) => ({
    address: node.address,
    mac: node.mac,
    names: [node.fqdn, ...(node === router ? routes : [])],
  }));
}
