/** Chooses the hosts that become the lab's nodes, in a shape that the lab can build. */
import { UsageError } from "../../common/errors";
import type { Role } from "../../common/node";
import type { DraftNode } from "./draft";
import { hostRanges } from "./host-ranges";
import type { HostValues } from "./host-values";
import { labelsIn, type Member } from "./kinds";
import type { Notes } from "./notes";

const MOST_NODES = 250;
/** More kinds than this come from labels that tell single hosts apart, such as a rack's number. */
const MOST_KINDS_BY_LABELS = 6;
const STEMS: Record<Role, string> = { master: "master", lb: "lb", infra: "infra", worker: "node" };

export interface Chosen {
  node: DraftNode;
  /** The host whose settings it gets. A load balancer has none. */
  member?: Member;
}

function byKind(members: Member[], counts: (label: string) => boolean): Member[][] {
  const kinds = new Map<string, Member[]>();
  for (const member of members) {
    const key = JSON.stringify([member.role, member.group ?? member.labels.filter(counts).sort()]);
    if (!kinds.has(key)) kinds.set(key, []);
    kinds.get(key)?.push(member);
  }
  return [...kinds.values()];
}

/** While there are too many kinds, the label that makes the most of them stops counting, unless a selector asks for it. */
function kindsOf(members: Member[], master: HostValues): Member[][] {
  const keyOf = (label: string): string => label.split("=")[0] ?? "";
  const selectors = Object.keys(master.host.variables).filter((name) => /selectors?$/.test(name));
  const askedFor = new Set(selectors.flatMap((name) => labelsIn(master.filled(name))));
  const counted = new Set(members.flatMap(({ group, labels }) => (group ? [] : labels.map(keyOf))));
  const without = (key?: string): Member[][] =>
    byKind(members, (label) => askedFor.has(label) || (counted.has(keyOf(label)) && keyOf(label) !== key));
  while (counted.size && without().length > MOST_KINDS_BY_LABELS) {
    const sizes = [...counted].map((key) => ({ key, size: without(key).length }));
    counted.delete(sizes.sort((a, b) => a.size - b.size)[0]?.key ?? "");
  }
  return without();
}

const OTHER_HOSTS: [group: RegExp, reason: string][] = [
  [/^(new_)?etcd$/, "The lab runs etcd on its masters."],
  [/^lb$/, "The lab has a load balancer of its own, where it has three masters."],
  [/^nfs$/, "The lab's first master is its NFS server."],
  [/^glusterfs/, "The lab has no GlusterFS."],
];

export function noteOtherHosts(hosts: HostValues[], notes: Notes): void {
  const namesByReason = new Map<string, string[]>();
  for (const { host } of hosts) {
    const found = OTHER_HOSTS.find(([pattern]) => host.groups.some((group) => pattern.test(group)));
    const reason = found?.[1] ?? "Only the hosts in masters and nodes are part of the cluster.";
    namesByReason.set(reason, [...(namesByReason.get(reason) ?? []), host.name]);
  }
  for (const [reason, names] of namesByReason) notes.dropped(hostRanges(names), reason);
}

export function chooseNodes(members: Member[], keepsAll: boolean, notes: Notes): Chosen[] {
  const chosen: Chosen[] = [];
  const counts = { master: 0, lb: 0, infra: 0, worker: 0 };
  const add = (role: Role, member?: Member, host?: string): string => {
    const name = STEMS[role] + String(++counts[role]).padStart(2, "0");
    chosen.push({ member, node: { name, role, host, variables: {}, labels: [], disks: 0 } });
    return name;
  };
  const keep = (kind: Member[], most: number, whyNoMore: (name: string) => string): void => {
    const hosts = kind.map(({ values }) => values.host.name);
    const names = kind.slice(0, most).map((member, index) => add(member.role, member, hosts[index]));
    const becomes = `In the lab this is ${hostRanges(names)}, with an address from the lab's own range.`;
    notes.changed(hostRanges(hosts.slice(0, most)), becomes);
    if (hosts.length > most) notes.dropped(hostRanges(hosts.slice(most)), whyNoMore(names[0] ?? ""));
  };
  const oneOfEach = (name: string): string => `${name} stands for this kind of node. --all-nodes keeps them all.`;

  const masters = members.filter(({ role }) => role === "master");
  const [first] = masters;
  if (!first) throw new Error("A checked inventory has a master.");
  if (keepsAll) keep(masters, 3, () => "A lab has at most three masters.");
  else keep(masters, 1, oneOfEach);
  if (counts.master === 2) notes.changed("masters", `etcd needs a majority, so the lab adds ${add("master", first)}.`);
  if (counts.master === 3) notes.changed("lb", `The lab's own ${add("lb")} balances the load of its three masters.`);

  for (const kind of kindsOf(members.slice(masters.length), first.values))
    keep(kind, keepsAll ? Infinity : 1, oneOfEach);
  const infra = chosen.find(({ node }) => node.role === "infra")?.member;
  if (infra && !counts.worker) {
    const name = add("worker", {
      values: infra.values,
      role: "worker",
      labels: [],
      isInfra: false,
      group: "node-config-compute",
    });
    notes.changed("nodes", `A lab with an infra node needs a worker, so it adds ${name}.`);
  }
  if (chosen.length > MOST_NODES) {
    const advice = keepsAll ? "Leave out --all-nodes." : "Import a copy of the inventory with fewer node groups.";
    throw new UsageError(`The lab would have ${chosen.length} nodes, over the limit of ${MOST_NODES}. ${advice}`);
  }
  return chosen;
}
