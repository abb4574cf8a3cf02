/** The preflight checks, as the commands run them. */
import { libvirtName } from "../common/node";
import type { Blueprint } from "../components/distributions/distribution";
import { requirementsOf } from "../components/distributions/requirements";
import { findProgram } from "../provider/host/programs";
import { anyVmRuns } from "../provider/libvirt/labs";
import { privateExists, privateUri } from "../provider/libvirt/private-daemon";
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
  const requirements = requirementsOf(blueprint, libvirtName(projectName(), stack), labVariables(blueprint.plan));
  const notStartedUri = privateExists() ? undefined : privateUri();
  const programs = programsFor(blueprint);
  const results = await runHostChecks({ ...requirements, programs }, { notStartedUri, patient });
  if (!canInstall(programs.filter((program) => !findProgram(program)))) return results;
  return results.map((each) =>
    each.lacksProgram
      ? { ...each, status: "warning", message: `${each.message}\nAs root, up does that itself.` }
      : each,
  );
}

/** Checks the nodes that are prepared. Pulumi is not started unless one of the lab's VMs runs. */
export async function checkNodes(blueprint: Blueprint, invocation: Invocation): Promise<CheckResult[]> {
  if (!(await anyVmRuns(chooseUris(blueprint.plan), libvirtName(projectName(), invocation.stack)))) return [];
  const lab = (await Pulumi.open(invocation)).state?.labs[0];
  if (!lab) return [];
  const prepared = lab.machines.filter(({ images }) => images);
  return runNodeChecks(inspectionOf(blueprint, { ...lab, machines: prepared }), false);
}
