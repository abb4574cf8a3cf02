/** The preflight checks, as the commands run them. */
import type { Blueprint } from "../distributions";
import { needsOf } from "../distributions/needs";
import { privateExists, privateUri } from "../host/hypervisor";
import { names } from "../host/libvirt/virsh";
import { hostFindings } from "../host/preflight";
import type { Finding } from "../host/preflight/findings";
import { nodeFindings } from "../host/preflight/nodes";
import { findProgram } from "../host/programs";
import { libvirtName } from "../plan/plan";
import { canInstall } from "../toolchain/system";
import { chooseUris, labVariables, programsFor } from "./hypervisor";
import type { Invocation } from "./invocation";
import { inspectionOf } from "./lab-logs";
import { projectName } from "./project";
import { Pulumi } from "./pulumi";

export async function checkHost(blueprint: Blueprint, stack: string, patient = false): Promise<Finding[]> {
  const needs = needsOf(blueprint, libvirtName(projectName(), stack), labVariables(blueprint.plan));
  const asleep = privateExists() ? undefined : privateUri();
  const programs = programsFor(blueprint);
  const found = await hostFindings({ ...needs, programs }, { asleep, patient });
  if (!canInstall(programs.filter((program) => !findProgram(program)))) return found;
  const installable = ({ status, message }: Finding): boolean =>
    status === "failed" && /programs are missing| is not installed\./.test(message);
  return found.map((each) =>
    installable(each)
      ? { ...each, status: "warning", message: `${each.message}\nAs root, up does that itself.` }
      : each,
  );
}

/** The checks of the nodes that are prepared. Pulumi is not started unless one runs. */
export async function checkNodes(blueprint: Blueprint, invocation: Invocation): Promise<Finding[]> {
  const running = (
    await Promise.all(chooseUris(blueprint.plan).map((uri) => names(uri, "list").catch(() => [])))
  ).flat();
  if (!running.some((name) => name.startsWith(`${libvirtName(projectName(), invocation.stack)}-`))) return [];
  const state = await (await Pulumi.for(invocation)).state();
  if (!state) return [];
  const machines = state.machines.filter(({ volume }) => state.preloaded.includes(volume));
  return nodeFindings(inspectionOf(blueprint, { ...state, machines }), false);
}
