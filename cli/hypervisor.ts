/** Which hypervisor a command uses, and the programs that a lab needs on this host. */
import type { Blueprint } from "../distributions";
import { PROGRAMS } from "../distributions/needs";
import { HYPERVISOR_PROGRAMS, privateExists, privateUri, startPrivate, systemLibvirtRuns } from "../host/hypervisor";
import { libvirtUriOf, type Plan } from "../plan/plan";
import { noProxy } from "../plan/proxy";
import { ensurePrograms, isRoot } from "../toolchain/system";
import { say } from "./invocation";

/** The one that the user names, else the system's. Root gets the private one where that is in use or no other runs. */
export function chooseUri(plan: Plan): string {
  const named = plan.libvirtUri || process.env.LIBVIRT_DEFAULT_URI;
  const usePrivate = !named && isRoot() && (privateExists() || !systemLibvirtRuns());
  return usePrivate ? privateUri() : libvirtUriOf(plan, process.env);
}

export function programsFor({ plan, distribution }: Blueprint): string[] {
  const uri = chooseUri(plan);
  const needsDaemon = uri === privateUri() || (uri === "qemu:///system" && !systemLibvirtRuns());
  return [...PROGRAMS, ...distribution.hostPrograms, ...(needsDaemon ? HYPERVISOR_PROGRAMS : [])];
}

export async function installPrograms(blueprint: Blueprint): Promise<void> {
  await ensurePrograms(programsFor(blueprint), say);
}

/** Starts the hypervisor at this URI, if it is ours to start. */
export async function wake(uri: string | undefined): Promise<void> {
  if (uri === privateUri()) await startPrivate(say);
}

/** The environment in which the program and Kubernetes clients reach this lab. */
export function labVariables(plan: Plan): Record<string, string> {
  const exempt = noProxy(plan, process.env);
  return { LIBVIRT_DEFAULT_URI: chooseUri(plan), ...(exempt && { NO_PROXY: exempt, no_proxy: exempt }) };
}
