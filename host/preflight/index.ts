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

/** `awake` is false for the private libvirtd before its start. With `patient`, a slow source gets a second chance. */
export async function hostFindings(
  needs: Needs,
  { awake, patient }: { awake: boolean; patient: boolean },
): Promise<Finding[]> {
  const { uri, programs } = needs;
  const absent = programs.filter((program) => !findProgram(program));
  let made = new Map<string, number>();
  const [hypervisor] = await caught("hypervisor", async () => {
    if (awake) made = await madeDomains(needs);
    return [ok("hypervisor", awake ? `${uri} answers.` : "None runs, so up starts a private one.")];
  });
  const onHypervisor = (): Promise<Finding[]>[] => [
    caught("acceleration", () => acceleration(uri, awake)),
    caught("memory", async () => capacityFindings(needs, await capacityOf(needs), made)),
    caught("subnet", () => subnetFindings(needs, awake)),
  ];
  const sources = async (): Promise<Finding[]> => {
    const first = await sourceFindings(needs, !made.size, 8);
    const slow = first.some(({ status, message }) => status === "failed" && message.includes("no answer within"));
    return slow && patient ? sourceFindings(needs, true, 30) : first;
  };
  const found = await Promise.all([
    ...(hypervisor?.status === "ok" ? onHypervisor() : []),
    caught("sources", () => withProxy(needs.proxy, sources), "proxy-failed"),
  ]);
  return [
    absent.length
      ? fault("programs", SETUP, `These programs are missing: ${absent.join(", ")}. ${installAdvice(absent)}`)
      : ok("programs", "All are installed."),
    ...(hypervisor && !absent.includes("virsh") ? [hypervisor] : []),
    ...(hypervisor?.status === "ok"
      ? []
      : [fault("capacity", SETUP, "KVM, memory, disk and subnet were not checked, for want of a hypervisor.", false)]),
    ...found.flat(),
    // A built lab may have been given what the settings lack, by hand.
    ...needs.objections.map((message) => fault("settings", "inventory-invalid", message, !made.size)),
  ];
}
