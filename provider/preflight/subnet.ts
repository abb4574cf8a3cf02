/** Whether the lab's ranges are free on the hypervisor. */
import { isCidr, overlap, prefixOf } from "../../common/addresses";
import { bridgeOf } from "../../common/node";
import type { Requirements } from "../../common/requirements";
import { findProgram } from "../host/programs";
import { run } from "../host/run";
import { rangesIn, requireRange } from "../libvirt/entries";
import { dumpNetwork } from "../libvirt/network";
import { isLocal, listNames } from "../libvirt/virsh";
import { ownerOf, texts } from "../libvirt/xml";
import { type CheckResult, fault, ok } from "./results";

export interface Taken {
  range: string;
  /** A network or an interface. */
  by: string;
  domain?: string;
}

async function routes(uri: string): Promise<Taken[]> {
  if (!isLocal(uri) || !findProgram("ip")) return [];
  const table = JSON.parse(await run("ip", ["-4", "-json", "route"])) as { dst: string; dev?: string }[];
  return table.flatMap(({ dst, dev }) => (dev && isCidr(dst) ? { range: dst, by: `the interface ${dev}` } : []));
}

/** Those that run, and other labs' even when stopped. */
async function networks(uri: string, active: string[]): Promise<Taken[]> {
  const each = async (name: string): Promise<Taken[]> => {
    const xml = (await dumpNetwork(uri, name)) ?? "";
    if (!active.includes(name) && !ownerOf(xml, "network")) return [];
    const [domain] = texts(xml, "network/domain/$name");
    return rangesIn(xml).map((range) => ({ range, by: `the libvirt network ${name}`, domain }));
  };
  return (await Promise.all((await listNames(uri, "net-list", "--all")).map(each))).flat();
}

function freeRange(taken: Taken[]): string | undefined {
  const candidates = Array.from({ length: 100 }, (_, index) => `192.168.${140 + index}.0/24`);
  return candidates.find((each) => !taken.some(({ range }) => prefixOf(range) >= 8 && overlap(range, each)));
}

export function clashFindings({ network: { cidr, domain }, ranges }: Requirements, taken: Taken[]): CheckResult[] {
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
    const free = freeRange(taken);
    const message = `network.cidr is ${cidr}, but ${clash.by} has ${clash.range}. Choose another range${free ? `, such as ${free}` : ""}.`;
    return [fault("subnet", "libvirt-host-setup", message)];
  }
  const namesakes = taken
    .filter((each) => each.domain === domain)
    .map(
      ({ by }) => `The domain ${domain} is also that of ${by}, so a workstation can know only one's names. Set domain.`,
    );
  if (!hidden.length && !namesakes.length) return [ok("subnet", `${cidr} is free.`)];
  return [...hidden, ...namesakes].map((message) => fault("subnet", "libvirt-host-setup", message, false));
}

/** `awake` is false where no libvirtd runs yet. */
export async function subnetFindings(needs: Requirements, awake: boolean): Promise<CheckResult[]> {
  const { uri, network } = needs;
  if (network.bridge)
    return [ok("subnet", `The bridge ${network.bridge} is yours, and neither it nor its range is checked.`)];
  if (network.existing) {
    await requireRange(uri, network.name, network.cidr);
    return [ok("subnet", `The network ${network.name} runs, with the range ${network.cidr}.`)];
  }
  const active = awake ? await listNames(uri, "net-list") : [];
  const own = active.includes(network.name) ? rangesIn((await dumpNetwork(uri, network.name)) ?? "") : [];
  if (own.includes(network.cidr)) return [ok("subnet", `The network ${network.name} runs.`)];
  // Only a rebuild gives the lab another range, and that removes its network first.
  const ours = [`the libvirt network ${network.name}`, `the interface ${bridgeOf(network.name)}`];
  const taken = [...(awake ? await networks(uri, active) : []), ...(await routes(uri))];
  return clashFindings(
    needs,
    taken.filter(({ by }) => !ours.includes(by)),
  );
}
