import type { HostEntry, Node } from "../../common/node";
import { spellsAddress } from "./cluster-names";
import type { Plan } from "./plan";

/** A further name that leads to a node. */
export interface Alias {
  name: string;
  node: Node;
}

/** The further names of one node that need an entry in a hosts file or in DNS. */
export function aliasesOf(node: Node, aliases: Alias[] = []): string[] {
  const own = aliases.filter((alias) => alias.node.name === node.name);
  return own.map(({ name }) => name).filter((name) => !spellsAddress(name, node));
}

/** Every node's names. A hosts file has no wildcards, so the router's line names the well-known routes. */
export function hostEntries(
  plan: Plan,
  { router, routes, aliases }: { router: Node; routes: string[]; aliases?: Alias[] },
): HostEntry[] {
  return plan.nodes.map((node) => ({
    address: node.address,
    mac: node.mac,
    names: [...new Set([node.fqdn, ...aliasesOf(node, aliases), ...(node === router ? routes : [])])],
  }));
}
