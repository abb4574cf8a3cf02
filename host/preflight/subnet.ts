/** Whether the lab's ranges are free on the hypervisor. */
import { isCidr, overlap, prefixOf } from "../../plan/addresses";
import type { Needs } from "../../plan/needs";
import { rangesIn, requireRange } from "../libvirt/entries";
import { dumpNetwork } from "../libvirt/network";
import { isLocal, names } from "../libvirt/virsh";
import { findProgram, run } from "../run";
import { fault, type Finding, ok } from "./findings";

export interface Taken {
  range: string;
  /** A network or an interface. */
  by: string;
}

async function routes(uri: string): Promise<Taken[]> {
  if (!isLocal(uri) || !findProgram("ip")) return [];
  const table = JSON.parse(await run("ip", ["-4", "-json", "route"])) as { dst: string; dev?: string }[];
  return table.flatMap(({ dst, dev }) => (dev && isCidr(dst) ? { range: dst, by: `the interface ${dev}` } : []));
}

async function networks(uri: string, active: string[]): Promise<Taken[]> {
  const each = async (name: string): Promise<Taken[]> =>
    rangesIn((await dumpNetwork(uri, name)) ?? "").map((range) => ({ range, by: `the libvirt network ${name}` }));
  return (await Promise.all(active.map(each))).flat();
}

export function clashFindings({ network: { cidr }, ranges }: Needs, taken: Taken[]): Finding[] {
  const clash = taken.find(({ range }) => overlap(range, cidr) && prefixOf(range) >= prefixOf(cidr));
  // A VPN may take every address in two halves, which is a default route by another name.
  const wider = taken.filter(({ range }) => prefixOf(range) >= 8);
  const hidden = Object.entries({ ...ranges, lab: cidr }).flatMap(([use, own]) =>
    wider
      // Docker's bridge on this host is no place that a node needs to reach.
      .filter(({ range, by }) => overlap(range, own) && !/ (docker|br-)/.test(by))
      .map(({ range, by }) => `The ${use} range ${own} hides part of ${range}, behind ${by}, from the nodes.`),
  );
  if (clash) {
    const message = `network.cidr is ${cidr}, but ${clash.by} has ${clash.range}. Choose another range.`;
    return [fault("subnet", "libvirt-host-setup", message)];
  }
  if (!hidden.length) return [ok("subnet", `${cidr} is free.`)];
  return hidden.map((message) => fault("subnet", "libvirt-host-setup", message, false));
}

/** `awake` is false where no libvirtd runs yet. */
export async function subnetFindings(needs: Needs, awake: boolean): Promise<Finding[]> {
  const { uri, network } = needs;
  if (network.existing) {
    await requireRange(uri, network.name, network.cidr);
    return [ok("subnet", `The network ${network.name} runs, with the range ${network.cidr}.`)];
  }
  const active = awake ? await names(uri, "net-list") : [];
  if (active.includes(network.name)) return [ok("subnet", `The network ${network.name} runs.`)];
  return clashFindings(needs, [...(await networks(uri, active)), ...(await routes(uri))]);
}
