/**
 * The lab's names on a network, changed while it runs. On a network that the lab has only joined, each address is
 * also reserved in DHCP. The reservation's name carries the owner, which is how our DNS entries are told from others.
 */
import ipaddr from "ipaddr.js";
import { normalCidr } from "../../common/addresses";
import { digest } from "../../common/digest";
import { LabError } from "../../common/errors";
import type { HypervisorRef } from "../../common/libvirt";
import type { HostEntry } from "../../common/node";
import { dumpNetwork, networkIsActive } from "./network";
import { virsh } from "./virsh";
import { type Element, ownerOf, select, texts, toXml } from "./xml";

interface Entry {
  section: "ip-dhcp-host" | "dns-host";
  host: Element;
}

function entriesFor({ address, mac, names }: HostEntry, owner: string, joined: boolean): Entry[] {
  const reservation = { $mac: mac, $name: `okd-lab-${owner}-${address.replaceAll(".", "-")}`, $ip: address };
  const dns: Entry = { section: "dns-host", host: { $ip: address, hostname: names } };
  return joined ? [{ section: "ip-dhcp-host", host: reservation }, dns] : [dns];
}

function entriesIn(xml: string, owner: string): { ours: Entry[]; theirs: Entry[] } {
  const reservations = select(xml, "network/ip/dhcp/host");
  const marked = reservations.filter((host) => String(host.$name).startsWith(`okd-lab-${owner}-`));
  const dns = select(xml, "network/dns/host").map((host) => ({ $ip: host.$ip, hostname: texts(host, "hostname") }));
  const all = [
    ...reservations.map((host): Entry => ({ section: "ip-dhcp-host", host })),
    ...dns.map((host): Entry => ({ section: "dns-host", host })),
  ];
  const own = ownerOf(xml, "network") === owner;
  const ours = all.filter(({ host }) => own || marked.some(({ $ip }) => $ip === host.$ip));
  return { ours, theirs: all.filter((entry) => !ours.includes(entry)) };
}

function without(entries: Entry[], others: Entry[]): Entry[] {
  return entries.filter((entry) => !others.some((other) => digest(other) === digest(entry)));
}

/** Gives the hosts whose entries are all in the network. */
export function presentHosts(xml: string, owner: string, hosts: HostEntry[]): HostEntry[] {
  const { ours } = entriesIn(xml, owner);
  const joined = ownerOf(xml, "network") !== owner;
  return hosts.filter((host) => !without(entriesFor(host, owner, joined), ours).length);
}

/** Makes the lab's entries exactly these. */
export async function setHosts({ uri, owner }: HypervisorRef, network: string, hosts: HostEntry[]): Promise<void> {
  const xml = await dumpNetwork(uri, network);
  if (xml === undefined) return;
  const { ours } = entriesIn(xml, owner);
  const wanted = hosts.flatMap((host) => entriesFor(host, owner, ownerOf(xml, "network") !== owner));
  const scope = ["--config", ...((await networkIsActive(uri, network)) ? ["--live"] : [])];
  const update = (command: string, { section, host }: Entry): Promise<string> =>
    virsh(uri, "net-update", "--network", network, command, section, "--xml", toXml({ host }), ...scope);
  // A reservation comes first and goes last, so that no DNS entry of ours is ever without its mark.
  for (const entry of without(ours, wanted).toReversed()) await update("delete", entry);
  for (const entry of without(wanted, ours)) await update("add-last", entry);
}

export function rangesIn(xml: string): string[] {
  return select(xml, "network/ip")
    .filter(({ $address }) => ipaddr.IPv4.isValid(String($address)))
    .map(({ $address, $prefix, $netmask = "255.255.255.0" }) => {
      const prefix = $prefix ?? ipaddr.IPv4.parse(String($netmask)).prefixLengthFromSubnetMask();
      return normalCidr(`${$address}/${prefix}`);
    });
}

function cannotJoin(network: string, reason: string): LabError {
  return new LabError(`network.existing is ${network}, but ${reason}`);
}

/** The XML of a network that runs with this range. */
export async function requireRange(uri: string, network: string, cidr: string): Promise<string> {
  const xml = await dumpNetwork(uri, network);
  const refuse = (reason: string): LabError => cannotJoin(network, reason);
  if (xml === undefined) throw refuse(`${uri} has no such network. See: virsh -c ${uri} net-list --all`);
  if (!(await networkIsActive(uri, network))) throw refuse(`it is stopped. Run: virsh -c ${uri} net-start ${network}`);
  if (rangesIn(xml).includes(cidr)) return xml;
  throw refuse(`its range is ${rangesIn(xml).join(", ") || "not managed by libvirt"}, not ${cidr}. Set network.cidr.`);
}

/** Refuses, with nothing changed, a network that is not there to join or has given these addresses or names away. */
export async function requireJoinable(
  { uri, owner }: HypervisorRef,
  network: string,
  cidr: string,
  hosts: HostEntry[],
): Promise<void> {
  const xml = await requireRange(uri, network, cidr);
  const leases = (await virsh(uri, "net-dhcp-leases", "--network", network)).split("\n");
  const used = entriesIn(xml, owner).theirs.flatMap(({ host }) => Object.values(host).flat());
  const taken = hosts.flatMap(({ address, mac, names }) => [
    ...[address, mac, ...names].filter((value) => used.includes(value)),
    ...(leases.some((line) => line.includes(` ${address}/`) && !line.includes(mac)) ? [address] : []),
  ]);
  if (!taken.length) return;
  const advice = "Choose other addresses under nodes, or another domain.";
  throw cannotJoin(network, `it has given ${[...new Set(taken)].join(", ")} to someone else. ${advice}`);
}
