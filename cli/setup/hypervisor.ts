/** Which hypervisor a command uses, and the programs that a lab needs on this host. */
import { LabError } from "../../common/errors";
import { noProxy } from "../../components/config/lab-proxy";
import { hypervisorsOf, type Plan } from "../../components/config/plan";
import type { Blueprint } from "../../components/distributions/distribution";
import { PROGRAMS, requirementsOf } from "../../components/distributions/requirements";
import { hasArtefact } from "../../provider/cache";
import { hasImage } from "../../provider/cache/images";
import { HYPERVISOR_PROGRAMS, privateExists, privateUri, startPrivate } from "../../provider/libvirt/private-daemon";
import { SYSTEM_URI, systemDaemonPrograms, systemLibvirtRuns } from "../../provider/libvirt/system-daemon";
import { idRangeProblem } from "../../provider/preflight/user-ids";
import { say } from "../invocation";
import { ensurePrograms, isRoot } from "./system";

/** The hypervisor that the user names, else the system's. Root gets the private one where that is in use or no other runs. */
export function defaultUri({ libvirtUri }: Pick<Plan, "libvirtUri">): string {
  const usePrivate = isRoot() && (privateExists() || !systemLibvirtRuns());
  return libvirtUri || process.env.LIBVIRT_DEFAULT_URI || (usePrivate ? privateUri() : SYSTEM_URI);
}

/** Every hypervisor that has a node of this lab. */
export function chooseUris(plan: Plan): string[] {
  return hypervisorsOf(plan, { LIBVIRT_DEFAULT_URI: defaultUri(plan) });
}

export function programsFor(blueprint: Blueprint): string[] {
  const { plan, distribution } = blueprint;
  const { artefacts, images } = requirementsOf(blueprint, "");
  const allCached = artefacts.every((each) => each.kind === "local" || hasArtefact(each)) && images.every(hasImage);
  const uris = chooseUris(plan);
  return [
    ...PROGRAMS,
    ...(allCached ? [] : distribution.host.programs),
    ...(uris.includes(privateUri()) ? HYPERVISOR_PROGRAMS : []),
    ...(uris.includes(SYSTEM_URI) && !systemLibvirtRuns() ? systemDaemonPrograms() : []),
  ];
}

export async function installPrograms(blueprint: Blueprint): Promise<void> {
  const programs = programsFor(blueprint);
  await ensurePrograms(programs, say);
  const problem = idRangeProblem(programs);
  if (problem) throw new LabError(problem);
}

/** Starts the private libvirtd, if it is one of these. */
export async function startPrivateIfUsed(uris: string[]): Promise<void> {
  if (uris.includes(privateUri())) await startPrivate(say);
}

/** The environment in which the program and Kubernetes clients reach this lab. */
export function labVariables(plan: Plan): Record<string, string> {
  const exempt = noProxy(plan, process.env);
  return { LIBVIRT_DEFAULT_URI: defaultUri(plan), ...(exempt && { NO_PROXY: exempt, no_proxy: exempt }) };
}
