/** An inventory gives each host all of its variables. A stack file has those of the cluster once, and the rest by node. */
import { isDeepStrictEqual } from "node:util";
import type { HostValues } from "./host-values";
import type { Variables } from "./inventory/model";
import type { Chosen } from "./nodes";
import type { Notes } from "./notes";

/** The installer reads these on the first master, for the whole cluster. */
const OF_CLUSTER =
  /^(osm_|os_sdn_|template_service_|ansible_service_|openshift_(master|hosted|metrics|logging|cluster|console|web|enable|portal|router|registry|build|named|node_groups$))/;

/** Gives each node its own variables, and returns those of the cluster. */
export function splitVariables(chosen: Chosen[], notes: Notes): Variables {
  const hosts = chosen.flatMap(({ node, member }) => (member ? [{ node, all: member.values.all() }] : []));
  const shared = Object.entries(hosts[0]?.all ?? {}).filter(([name, value]) => {
    if (hosts.every(({ all }) => isDeepStrictEqual(all[name], value))) return true;
    if (!OF_CLUSTER.test(name)) return false;
    if (hosts.some(({ all }) => name in all && !isDeepStrictEqual(all[name], value))) {
      notes.changed(name, "The hosts disagree on it, and the lab takes the first master's value.");
    }
    return true;
  });
  const isShared = new Set(shared.map(([name]) => name));
  for (const { node, all } of hosts) {
    node.variables = Object.fromEntries(Object.entries(all).filter(([name]) => !isShared.has(name)));
  }
  return Object.fromEntries(shared);
}

/** Names the variables that go with the hosts that are left out. */
export function noteLostVariables(hosts: HostValues[], chosen: Chosen[], notes: Notes): void {
  const namesOf = (some: HostValues[]): Set<string> => new Set(some.flatMap(({ host }) => Object.keys(host.variables)));
  const kept = namesOf(chosen.flatMap(({ member }) => member?.values ?? []));
  for (const name of namesOf(hosts)) if (!kept.has(name)) notes.dropped(name, "Only hosts that are left out have it.");
}
