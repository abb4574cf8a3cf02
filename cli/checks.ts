/** The preflight checks, as the commands run them. */
import { libvirtName } from "../common/node";
import type { Blueprint } from "../components/distributions/distribution";
import { requirementsOf } from "../components/distributions/requirements";
import { findProgram } from "../provider/host/programs";
import { privateExists, privateUri } from "../provider/libvirt/private-daemon";
import { listNames } from "../provider/libvirt/virsh";
import { runHostChecks } from "../provider/preflight";
import { runNodeChecks } from "../provider/preflight/nodes";
import type { CheckResult } from "../provider/preflight/results";
import type { Invocation } from "./invocation";
import { inspectionOf } from "./lab-logs";
import { projectName } from "./project";
import { Pulumi } from "./pulumi";
import { chooseUris, labVariables, programsFor } from "./setup/hypervisor";
import { canInstall } from "./setup/system";

export async function checkHost(blueprint: Blueprint, stack: string, patient = false): Promise<CheckResult[]> {
  const needs = requirementsOf(blueprint, libvirtName(projectName(), stack), labVariables(blueprint.plan));
  const asleep = privateExists() ? undefined : privateUri();
  const programs = programsFor(blueprint);
  const found = await runHostChecks({ ...needs, programs }, { asleep, patient });
  if (!canInstall(programs.filter((program) => !findProgram(program)))) return found;
  const installable = ({ status, message }: CheckResult): boolean =>
    status === "failed" && /programs are missing| is not installed\./.test(message);
  return found.map((each) =>
    installable(each)
      ? { ...each, status: "warning", message: `${each.message}\nAs root, up does that itself.` }
      : each,
  );
}

/** The checks of the nodes that are prepared. Pulumi is not started unless one runs. */
export async function checkNodes(blueprint: Blueprint, invocation: Invocation): Promise<CheckResult[]> {
  const running = (
    await Promise.all(chooseUris(blueprint.plan).map((uri) => listNames(uri, "list").catch(() => [])))
  ).flat();
  if (!running.some((name) => name.startsWith(`${libvirtName(projectName(), invocation.stack)}-`))) return [];
  const state = await (await Pulumi.for(invocation)).state();
  if (!state) return [];
  const machines = state.machines.filter(({ volume }) => state.preloaded.includes(volume));
  return runNodeChecks(inspectionOf(blueprint, { ...state, machines }), false);
}
