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
import { type CheckResult, fault, HOST_SETUP, ok, warning } from "./results";

/** A range of addresses that an interface or a libvirt network has already. */
interface TakenRange {
  range: string;
  kind: "interface" | "libvirt network";
  name: string;
  domain?: string;
}

async function routedRanges(uri: string): Promise<TakenRange[]> {
  if (!isLocal(uri) || !findProgram("ip")) return [];
  const table = JSON.parse(await run("ip", ["-4", "-json", "route"])) as { dst: string; dev?: string }[];
  return table.flatMap(({ dst, dev }) => (dev && isCidr(dst) ? { range: dst, kind: "interface", name: dev } : []));
}

/** The ranges of the networks that run, and of other labs' networks even when those are stopped. */
async function networkRanges(uri: string, active: string[]): Promise<TakenRange[]> {
  const rangesOf = async (name: string): Promise<TakenRange[]> => {
    const xml = (await dumpNetwork(uri, name)) ?? "";
    if (!active.includes(name) && !ownerOf(xml, "network")) return [];
    const [domain] = texts(xml, "network/domain/$name");
    return rangesIn(xml).map((range) => ({ range, kind: "libvirt network", name, domain }));
  };
  return (await Promise.all((await listNames(uri, "net-list", "--all")).map(rangesOf))).flat();
}

export function judgeRanges({ network: { cidr, domain }, ranges }: Requirements, taken: TakenRange[]): CheckResult[] {
  const holder = ({ kind, name }: TakenRange): string => `the ${kind} ${name}`;
  // A VPN may take every address in two halves, which is a default route by another name.
  const specific = taken.filter(({ range }) => prefixOf(range) >= 8);
  const clash = taken.find(({ range }) => overlap(range, cidr) && prefixOf(range) >= prefixOf(cidr));
  if (clash) {
    const candidates = Array.from({ length: 100 }, (_, index) => `192.168.${140 + index}.0/24`);
    const free = candidates.find((each) => !specific.some(({ range }) => overlap(range, each)));
    const advice = `Choose another range${free ? `, such as ${free}` : ""}.`;
    return [fault("subnet", HOST_SETUP, `network.cidr is ${cidr}, but ${holder(clash)} has ${clash.range}. ${advice}`)];
  }
  const hidden = Object.entries({ ...ranges, lab: cidr }).flatMap(([use, own]) =>
    specific
      // No node needs to reach Docker's bridges on this host.
      .filter(({ range, name }) => overlap(range, own) && !/^(docker|br-)/.test(name))
      .map((each) => `The ${use} range ${own} hides part of ${each.range}, behind ${holder(each)}, from the nodes.`),
  );
  const advice = "so a workstation can know only one's names. Set domain.";
  const namesakes = taken
    .filter((each) => each.domain === domain)
    .map((each) => `The domain ${domain} is also that of ${holder(each)}, ${advice}`);
  if (!hidden.length && !namesakes.length) return [ok("subnet", `${cidr} is free.`)];
  return [...hidden, ...namesakes].map((message) => warning("subnet", HOST_SETUP, message));
}

/** `started` is false where no libvirtd runs yet. */
export async function checkSubnet(requirements: Requirements, started: boolean): Promise<CheckResult[]> {
  const { uri, network } = requirements;
  if (network.bridge)
    return [ok("subnet", `The bridge ${network.bridge} is yours, and neither it nor its range is checked.`)];
  if (network.existing) {
    await requireRange(uri, network.name, network.cidr);
    return [ok("subnet", `The network ${network.name} runs, with the range ${network.cidr}.`)];
  }
  const active = started ? await listNames(uri, "net-list") : [];
  const own = active.includes(network.name) ? rangesIn((await dumpNetwork(uri, network.name)) ?? "") : [];
  if (own.includes(network.cidr)) return [ok("subnet", `The network ${network.name} runs.`)];
  // Only a rebuild gives the lab another range, and that removes its network first.
  const networks = (started ? await networkRanges(uri, active) : []).filter(({ name }) => name !== network.name);
  const routes = (await routedRanges(uri)).filter(({ name }) => name !== bridgeOf(network.name));
  return judgeRanges(requirements, [...networks, ...routes]);
}
