/** The checks before any VM is made. They change nothing, and need neither Pulumi nor a state. */
import { LabError } from "../../plan/errors";
import type { Needs } from "../../plan/needs";
import { dumpDomain, kvmWorks, localKvmWorks } from "../libvirt/domain";
import { names, notOurs } from "../libvirt/virsh";
import { ownerOf, texts } from "../libvirt/xml";
import { installAdvice } from "../packages";
import { withProxy } from "../proxy";
import { findProgram } from "../run";
import { capacityFindings, capacityOf } from "./capacity";
import { fault, type Finding, ok } from "./findings";
import { sourceFindings } from "./sources";
import { subnetFindings } from "./subnet";

export const REFUSED = "The lab cannot work on this host as it is, so no machine was made or changed:";

const SETUP = "libvirt-host-setup";

/** An expected error is one check's finding, and the other checks go on. */
function caught(check: string, work: () => Promise<Finding[]>, cause = SETUP): Promise<Finding[]> {
  return work().catch((error: unknown) => {
    if (!(error instanceof LabError)) throw error;
    return [fault(check, cause, error.message)];
  });
}

/** The memory of each of the lab's domains that exists. */
async function madeDomains({ uri, machines }: Needs): Promise<Map<string, number>> {
  const all = await names(uri, "list", "--all");
  const made = new Map<string, number>();
  for (const { domain } of machines.filter((machine) => all.includes(machine.domain))) {
    const xml = (await dumpDomain(uri, domain)) ?? "";
    if (!ownerOf(xml, "domain")) throw notOurs("domain", domain, uri);
    made.set(domain, Number(texts(xml, "domain/memory")[0]) / 1024);
  }
  return made;
}

async function acceleration(uri: string, awake: boolean): Promise<Finding[]> {
  if (await (awake ? kvmWorks(uri) : localKvmWorks())) return [ok("acceleration", "KVM works.")];
  const message =
    "KVM does not work here, so the nodes are emulated and many times slower. " +
    "Turn virtualisation on in the firmware, or nesting in the outer hypervisor.";
  return [fault("acceleration", SETUP, message, false)];
}

/** The checks of one hypervisor, against the machines that it has. `built` says whether one of them exists. */
async function hypervisorFindings(
  needs: Needs,
  awake: boolean,
): Promise<{ built: boolean; found: Promise<Finding[]> }> {
  const { uri } = needs;
  let made = new Map<string, number>();
  const reached = await caught("hypervisor", async () => {
    if (awake) made = await madeDomains(needs);
    return [ok("hypervisor", awake ? `${uri} answers.` : "None runs, so up starts a private one.")];
  });
  const unchecked = "KVM, memory, disk and subnet were not checked, for want of a hypervisor.";
  const more =
    reached[0]?.status === "ok"
      ? [
          caught("acceleration", () => acceleration(uri, awake)),
          caught("memory", async () => capacityFindings(needs, await capacityOf(needs), made)),
          caught("subnet", () => subnetFindings(needs, awake)),
        ]
      : [[fault("capacity", SETUP, unchecked, false)]];
  return {
    built: made.size > 0,
    found: Promise.all([findProgram("virsh") ? reached : [], ...more]).then((all) => all.flat()),
  };
}

/** `asleep` is the URI of the private libvirtd before its start. With `patient`, a slow source gets a second chance. */
export async function hostFindings(
  needs: Needs,
  { asleep, patient }: { asleep?: string; patient: boolean },
): Promise<Finding[]> {
  const absent = needs.programs.filter((program) => !findProgram(program));
  const uris = [...new Set(needs.machines.map(({ uri = needs.uri }) => uri))];
  const hypervisors = await Promise.all(
    uris.map(async (uri) => {
      const machines = needs.machines.filter((machine) => (machine.uri ?? needs.uri) === uri);
      const { built, found } = await hypervisorFindings({ ...needs, uri, machines }, uri !== asleep);
      const placed = (each: Finding): Finding =>
        uris.length > 1 && each.check !== "hypervisor" ? { ...each, message: `On ${uri}: ${each.message}` } : each;
      return { built, found: found.then((all) => all.map(placed)) };
    }),
  );
  const built = hypervisors.some((each) => each.built);
  const sources = async (): Promise<Finding[]> => {
    const first = await sourceFindings(needs, !built, 8);
    const slow = first.some(({ status, message }) => status === "failed" && message.includes("no answer within"));
    return slow && patient ? sourceFindings(needs, true, 30) : first;
  };
  const found = await Promise.all([
    ...hypervisors.map((each) => each.found),
    caught("sources", () => withProxy(needs.proxy, sources), "proxy-failed"),
  ]);
  return [
    absent.length
      ? fault("programs", SETUP, `These programs are missing: ${absent.join(", ")}. ${installAdvice(absent)}`)
      : ok("programs", "All are installed."),
    ...found.flat(),
    // A built lab may have been given what the settings lack, by hand.
    ...needs.objections.map((message) => fault("settings", "inventory-invalid", message, !built)),
  ];
}
