/** The checks before any VM is made. They change nothing, and need neither Pulumi nor a state. */
import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import type { Requirements } from "../../common/requirements";
import { findProgram, missingPrograms } from "../host/programs";
import { withProxy } from "../host/proxy";
import { MissingProgram } from "../host/run";
import { dumpDomain, kvmWorks, localKvmWorks } from "../libvirt/domain";
import { isEmulated, sizeOf, withSafeCaching } from "../libvirt/domain-xml";
import { listNames, notOurs, virsh } from "../libvirt/virsh";
import { ownerOf } from "../libvirt/xml";
import { capacityOf, judgeCapacity } from "./capacity";
import { type CheckResult, fault, HOST_SETUP, ok, warning } from "./results";
import { askSources } from "./sources";
import { checkStoragePath } from "./storage-path";
import { checkSubnet } from "./subnet";
import { idRangeProblem } from "./user-ids";

export const REFUSED = "The lab cannot work on this host as it is, so no machine was made or changed:";

/** What a rebuild is about to make anew. */
export type Rebuilt = "lab" | "workers";

interface Options {
  /** The URI of the private libvirtd, if that has not been started yet. */
  notStartedUri?: string;
  /** Whether a source that is slow to answer is asked again, with more time. */
  patient: boolean;
  rebuilt?: Rebuilt;
}

/** Runs one check. An expected error becomes its result, so that the other checks go on. */
function runCheck(check: string, work: () => Promise<CheckResult[]>, cause = HOST_SETUP): Promise<CheckResult[]> {
  return work().catch((error: unknown) => {
    if (!(error instanceof LabError)) throw error;
    return [{ ...fault(check, cause, error.message), lacksProgram: error instanceof MissingProgram }];
  });
}

/** The lab's VMs that exist, each with the MiB of memory that it holds. */
async function existingVms({ uri, machines }: Requirements, rebuilt?: Rebuilt): Promise<Map<string, number>> {
  const all = await listNames(uri, "list", "--all");
  // A VM that is off gives no memory back when a rebuild destroys it.
  const holding = rebuilt === "lab" ? await listNames(uri, "list") : all;
  const existing = new Map<string, number>();
  for (const { domain } of machines.filter((machine) => all.includes(machine.domain))) {
    const xml = (await dumpDomain(uri, domain)) ?? "";
    if (!ownerOf(xml, "domain")) throw notOurs("domain", domain, uri);
    existing.set(domain, holding.includes(domain) ? sizeOf(xml).memoryMiB : 0);
  }
  return existing;
}

/** Checks that the host has KVM, and how these VMs really run. */
async function checkAcceleration(uri: string, started: boolean, vms: string[]): Promise<CheckResult[]> {
  const emulated: string[] = [];
  const unsafe: string[] = [];
  for (const vm of vms) {
    // For a VM that runs, this gives the definition that it was started with.
    const xml = await virsh(uri, "dumpxml", "--domain", vm);
    if (isEmulated(xml)) emulated.push(vm);
    if (withSafeCaching(xml) !== xml) unsafe.push(vm);
  }
  return judgeAcceleration(await (started ? kvmWorks(uri) : localKvmWorks()), emulated, unsafe);
}

/** `emulated` are the lab's VMs without KVM, and `unsafe` are those whose disk cache ignores flushes. */
export function judgeAcceleration(kvm: boolean, emulated: string[], unsafe: string[]): CheckResult[] {
  const warn = (message: string): CheckResult => warning("acceleration", HOST_SETUP, message);
  const restart = `That ends at their next start: run ${labCommand("stop")}, and then ${labCommand("start")}`;
  const caching = unsafe.length
    ? [warn(`A crash of the host can ruin the disks of ${unsafe.join(", ")}, whose cache is unsafe. ${restart}`)]
    : [];
  if (!kvm) {
    const advice = "Turn virtualisation on in the firmware, or nesting in the outer hypervisor.";
    return [warn(`KVM does not work here, so the nodes are emulated and many times slower. ${advice}`), ...caching];
  }
  if (!emulated.length) return [ok("acceleration", "KVM works."), ...caching];
  return [warn(`KVM works, but these VMs are still emulated: ${emulated.join(", ")}. ${restart}`), ...caching];
}

/** Checks one hypervisor. `hasVms` is known early, so that the sources can be asked while `results` is pending. */
async function checkHypervisor(
  requirements: Requirements,
  { notStartedUri, rebuilt }: Options,
): Promise<{ hasVms: boolean; results: Promise<CheckResult[]> }> {
  const { uri } = requirements;
  const started = uri !== notStartedUri;
  let vms = new Map<string, number>();
  const reached = await runCheck("hypervisor", async () => {
    if (started) vms = await existingVms(requirements, rebuilt);
    return [ok("hypervisor", started ? `${uri} answers.` : "None runs, so up starts a private one.")];
  });
  const checkRest = async (): Promise<CheckResult[][]> => {
    const unchecked = "KVM, memory, disk and subnet were not checked, for want of a hypervisor.";
    if (reached[0]?.status !== "ok") return [[warning("capacity", HOST_SETUP, unchecked)]];
    const countStored = started && !vms.size;
    return Promise.all([
      runCheck("acceleration", () => checkAcceleration(uri, started, rebuilt === "lab" ? [] : [...vms.keys()])),
      runCheck("memory", async () => judgeCapacity(requirements, await capacityOf(requirements, countStored), vms)),
      started ? runCheck("storage", () => checkStoragePath(requirements)) : [],
      runCheck("subnet", () => checkSubnet(requirements, started)),
    ]);
  };
  // The check of the programs reports a missing virsh.
  const first = findProgram("virsh") ? reached : [];
  return { hasVms: vms.size > 0, results: checkRest().then((rest) => [...first, ...rest.flat()]) };
}

async function checkSources(all: Requirements, built: boolean, { patient, rebuilt }: Options): Promise<CheckResult[]> {
  // A new worker needs its sources again, but for the first artefact: the guest image is in the pool already.
  const wanted = rebuilt === "workers" ? { ...all, artefacts: all.artefacts.slice(1) } : all;
  const results = await askSources(wanted, !built || rebuilt !== undefined, 8);
  const slow = results.some(({ status, timedOut }) => status === "failed" && timedOut);
  return slow && patient ? askSources(wanted, true, 30) : results;
}

export async function runHostChecks(requirements: Requirements, options: Options): Promise<CheckResult[]> {
  const { programs, proxy, fileProblems } = requirements;
  const absent = programs.filter((program) => !findProgram(program));
  const idProblem = idRangeProblem(programs);
  const uris = [...new Set(requirements.machines.map(({ uri }) => uri ?? requirements.uri))];
  const hypervisors = await Promise.all(
    uris.map(async (uri) => {
      const machines = requirements.machines.filter((machine) => (machine.uri ?? requirements.uri) === uri);
      const { hasVms, results } = await checkHypervisor({ ...requirements, uri, machines }, options);
      const withUri = (each: CheckResult): CheckResult =>
        each.check === "hypervisor" ? each : { ...each, message: `On ${uri}: ${each.message}` };
      return { hasVms, results: uris.length > 1 ? results.then((all) => all.map(withUri)) : results };
    }),
  );
  const built = options.rebuilt !== "lab" && hypervisors.some(({ hasVms }) => hasVms);
  const sources = (): Promise<CheckResult[]> => withProxy(proxy, () => checkSources(requirements, built, options));
  const results = await Promise.all([
    ...hypervisors.map((each) => each.results),
    runCheck("sources", sources, absent.length ? HOST_SETUP : "proxy-failed"),
  ]);
  return [
    absent.length
      ? { ...fault("programs", HOST_SETUP, missingPrograms(absent)), lacksProgram: true }
      : ok("programs", "All are installed."),
    ...(idProblem ? [fault("account", HOST_SETUP, idProblem)] : []),
    ...results.flat(),
    // A built lab may have been given what the settings lack, by hand.
    ...fileProblems.map((message) => fault("settings", "inventory-invalid", message, !built)),
  ];
}
