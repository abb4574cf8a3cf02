/** The checks before any VM is made. They change nothing, and need neither Pulumi nor a state. */
import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import type { Requirements } from "../../common/requirements";
import { findProgram, missingPrograms } from "../host/programs";
import { withProxy } from "../host/proxy";
import { dumpDomain, kvmWorks, localKvmWorks } from "../libvirt/domain";
import { isEmulated, withSafeCaching } from "../libvirt/domain-xml";
import { listNames, notOurs, virsh } from "../libvirt/virsh";
import { ownerOf, texts } from "../libvirt/xml";
import { capacityFindings, capacityOf } from "./capacity";
import { type CheckResult, fault, ok } from "./results";
import { sourceFindings } from "./sources";
import { storagePathFindings } from "./storage-path";
import { subnetFindings } from "./subnet";
import { idRangeProblem } from "./user-ids";

export const REFUSED = "The lab cannot work on this host as it is, so no machine was made or changed:";

/** What a rebuild is about to make anew. */
export type Rebuilt = "lab" | "workers";

const SETUP = "libvirt-host-setup";

/** An expected error is one check's finding, and the other checks go on. */
function caught(check: string, work: () => Promise<CheckResult[]>, cause = SETUP): Promise<CheckResult[]> {
  return work().catch((error: unknown) => {
    if (!(error instanceof LabError)) throw error;
    return [fault(check, cause, error.message)];
  });
}

/** The memory of each of the lab's domains that exists. */
async function madeDomains({ uri, machines }: Requirements, rebuilt?: Rebuilt): Promise<Map<string, number>> {
  const all = await listNames(uri, "list", "--all");
  // A domain that is off gives no memory back when it is destroyed.
  const holding = rebuilt === "lab" ? await listNames(uri, "list") : all;
  const made = new Map<string, number>();
  for (const { domain } of machines.filter((machine) => all.includes(machine.domain))) {
    const xml = (await dumpDomain(uri, domain)) ?? "";
    if (!ownerOf(xml, "domain")) throw notOurs("domain", domain, uri);
    made.set(domain, holding.includes(domain) ? Number(texts(xml, "domain/memory")[0]) / 1024 : 0);
  }
  return made;
}

/** What the host can do, and what the lab's `domains` really run with. */
async function acceleration(uri: string, awake: boolean, domains: string[]): Promise<CheckResult[]> {
  const [emulated, unsafe]: [string[], string[]] = [[], []];
  for (const domain of domains) {
    // Of a domain that runs, this gives what it was started with.
    const xml = await virsh(uri, "dumpxml", "--domain", domain);
    if (isEmulated(xml)) emulated.push(domain);
    if (withSafeCaching(xml) !== xml) unsafe.push(domain);
  }
  const kvm = await (awake ? kvmWorks(uri) : localKvmWorks());
  return accelerationFindings(kvm, emulated, unsafe);
}

/** `emulated` and `unsafe` are the lab's domains without KVM, and those whose disk cache ignores flushes. */
export function accelerationFindings(kvm: boolean, emulated: string[], unsafe: string[]): CheckResult[] {
  const warning = (message: string): CheckResult => fault("acceleration", SETUP, message, false);
  const restart = `That ends at their next start: run ${labCommand("stop")}, and then ${labCommand("start")}`;
  const caching = unsafe.length
    ? [warning(`A crash of the host can ruin the disks of ${unsafe.join(", ")}, whose cache is unsafe. ${restart}`)]
    : [];
  if (!kvm) {
    const message =
      "KVM does not work here, so the nodes are emulated and many times slower. " +
      "Turn virtualisation on in the firmware, or nesting in the outer hypervisor.";
    return [warning(message), ...caching];
  }
  if (!emulated.length) return [ok("acceleration", "KVM works."), ...caching];
  return [warning(`KVM works, but these VMs are still emulated: ${emulated.join(", ")}. ${restart}`), ...caching];
}

/** The checks of one hypervisor, against the machines that it has. `built` says whether one of them exists. */
async function hypervisorFindings(
  needs: Requirements,
  awake: boolean,
  rebuilt?: Rebuilt,
): Promise<{ built: boolean; found: Promise<CheckResult[]> }> {
  const { uri } = needs;
  let made = new Map<string, number>();
  const reached = await caught("hypervisor", async () => {
    if (awake) made = await madeDomains(needs, rebuilt);
    return [ok("hypervisor", awake ? `${uri} answers.` : "None runs, so up starts a private one.")];
  });
  const unchecked = "KVM, memory, disk and subnet were not checked, for want of a hypervisor.";
  const more =
    reached[0]?.status === "ok"
      ? [
          caught("acceleration", () => acceleration(uri, awake, rebuilt === "lab" ? [] : [...made.keys()])),
          caught("memory", async () => capacityFindings(needs, await capacityOf(needs, awake && !made.size), made)),
          awake ? caught("storage", () => storagePathFindings(needs)) : [],
          caught("subnet", () => subnetFindings(needs, awake)),
        ]
      : [[fault("capacity", SETUP, unchecked, false)]];
  return {
    built: made.size > 0,
    found: Promise.all([findProgram("virsh") ? reached : [], ...more]).then((all) => all.flat()),
  };
}

/** `asleep` is the URI of the private libvirtd before its start. With `patient`, a slow source gets a second chance. */
export async function runHostChecks(
  needs: Requirements,
  { asleep, patient, rebuilt }: { asleep?: string; patient: boolean; rebuilt?: Rebuilt },
): Promise<CheckResult[]> {
  const absent = needs.programs.filter((program) => !findProgram(program));
  const idProblem = idRangeProblem(needs.programs);
  const uris = [...new Set(needs.machines.map(({ uri = needs.uri }) => uri))];
  const hypervisors = await Promise.all(
    uris.map(async (uri) => {
      const machines = needs.machines.filter((machine) => (machine.uri ?? needs.uri) === uri);
      const { built, found } = await hypervisorFindings({ ...needs, uri, machines }, uri !== asleep, rebuilt);
      const placed = (each: CheckResult): CheckResult =>
        uris.length > 1 && each.check !== "hypervisor" ? { ...each, message: `On ${uri}: ${each.message}` } : each;
      return { built, found: found.then((all) => all.map(placed)) };
    }),
  );
  const built = rebuilt !== "lab" && hypervisors.some((each) => each.built);
  // A new worker needs its sources again, but for the first artefact: the guest image is in the pool already.
  const wanted = rebuilt === "workers" ? { ...needs, artefacts: needs.artefacts.slice(1) } : needs;
  const sources = async (): Promise<CheckResult[]> => {
    const first = await sourceFindings(wanted, !built || rebuilt !== undefined, 8);
    const slow = first.some(({ status, message }) => status === "failed" && message.includes("no answer within"));
    return slow && patient ? sourceFindings(wanted, true, 30) : first;
  };
  const found = await Promise.all([
    ...hypervisors.map((each) => each.found),
    caught("sources", () => withProxy(needs.proxy, sources), absent.length ? SETUP : "proxy-failed"),
  ]);
  return [
    absent.length ? fault("programs", SETUP, missingPrograms(absent)) : ok("programs", "All are installed."),
    ...(idProblem ? [fault("account", SETUP, idProblem)] : []),
    ...found.flat(),
    // A built lab may have been given what the settings lack, by hand.
    ...needs.fileProblems.map((message) => fault("settings", "inventory-invalid", message, !built)),
  ];
}
