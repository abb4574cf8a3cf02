/** What the stack had before this run. Pulumi asks no provider about a delete in a preview, so the program looks. */
import * as pulumi from "@pulumi/pulumi";
import { messageOf } from "../common/errors";
import type { Inputs } from "../common/resources";
import { addonsOf } from "./addons";
import type { Blueprint } from "./distributions/distribution";
import { holdingOf, isVmOf, lossesOf, messagesOf, nodeOfVm, type Resource } from "./losses";
import { storedResources } from "./stored";

/** Nothing, and a warning, if the state cannot be read. */
export async function readRecorded(): Promise<Resource[]> {
  try {
    // Our resources' outputs repeat their inputs.
    return (await storedResources()).map(({ type, name, outputs }) => ({ type, name, inputs: outputs }));
  } catch (error) {
    await pulumi.log.warn(`Cannot tell what data this run loses, so check each delete: ${messageOf(error)}`);
    return [];
  }
}

/** The names of the Lab's disks, and of its add-ons' steps and objects. */
function wantedNames(lab: string, blueprint: Blueprint): Set<string> {
  const disks = blueprint.plan.nodes.map(({ name }) => `${lab}-${name}-disk`);
  const parts = addonsOf(blueprint).flatMap(({ name: addon, steps, objects }) =>
    [...steps, ...objects.flat().map(({ metadata }) => metadata)].map(({ name }) => `${lab}-addon-${addon}-${name}`),
  );
  return new Set([...disks, ...parts]);
}

/** What this Lab loses on the way from the recorded resources to those of its config. */
export function comingLosses(lab: string, blueprint: Blueprint, recorded: Resource[]): string[] {
  const wanted = wantedNames(lab, blueprint);
  const opOfVm = (vm: Resource): string => {
    const node = blueprint.plan.nodes.find(({ name }) => name === nodeOfVm(vm));
    if (!node) return "delete";
    const { cpus, memoryMiB, diskGiB } = vm.inputs as Inputs["Domain"];
    return cpus === node.cpus && memoryMiB === node.memoryMiB && diskGiB === node.diskGiB ? "same" : "update";
  };
  const opOf = (resource: Resource): string => {
    if (isVmOf(lab, resource)) return opOfVm(resource);
    return holdingOf(resource)?.lab === lab && !wanted.has(resource.name) ? "delete" : "same";
  };
  const existing = new Set(recorded.map(({ name }) => name));
  const added = [...wanted].filter((name) => !existing.has(name));
  return messagesOf(
    lossesOf([
      ...recorded.map((resource) => ({ ...resource, op: opOf(resource) })),
      ...added.map((name) => ({ type: "", name, inputs: {}, op: "create" })),
    ]),
  );
}
