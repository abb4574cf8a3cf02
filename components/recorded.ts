/** What the stack had before this run. Pulumi asks no provider about a delete in a preview, so the program looks. */
import * as pulumi from "@pulumi/pulumi";
import { messageOf } from "../common/errors";
import { ofType, type Resource } from "../common/resources";
import { described, lossesOf, messagesOf, ResourceStep } from "./losses";
import { LabResource } from "./resources";
import { storedResources } from "./stored";

/** The resources of the stack's state. It is undefined if the state cannot be read. */
export type Recorded = Promise<Resource[] | undefined>;

export async function readRecorded(): Recorded {
  try {
    // Our resources' outputs repeat their inputs.
    return (await storedResources()).map(({ type, name, outputs }) => described({ type, name, inputs: outputs }));
  } catch (error) {
    await pulumi.log.warn(`Cannot tell what data this run loses, so check each delete: ${messageOf(error)}`);
    return undefined;
  }
}

/** What a VM restarts for a change of. `all` are the resources around it. It is empty for any other resource. */
function hardwareOf(resource: Resource, all: Resource[]): string {
  const sizes = ofType("Domain", [resource]).map(({ inputs: { name, cpus, memoryMiB, diskGiB } }) => {
    const disks = ofType("ExtraDisk", all).filter(({ inputs }) => inputs.domain === name);
    return [cpus, memoryMiB, diskGiB, disks.length];
  });
  return String(sizes);
}

/** The steps that lead from one Lab's recorded resources to those that it declares now. */
function stepsBetween(recorded: Resource[], declared: Resource[]): ResourceStep[] {
  const findIn = (all: Resource[], { type, name }: Resource): Resource | undefined =>
    all.find((each) => each.type === type && each.name === name);
  const kept = declared.map((resource) => {
    const before = findIn(recorded, resource);
    if (!before) return { ...resource, op: "create" };
    return { ...resource, op: hardwareOf(before, recorded) === hardwareOf(resource, declared) ? "same" : "update" };
  });
  return [...kept, ...recorded.filter((each) => !findIn(declared, each)).map((each) => ({ ...each, op: "delete" }))];
}

export function comingLosses(recorded: Resource[], declared: Resource[]): string[] {
  return messagesOf(lossesOf(stepsBetween(recorded, declared)));
}

/**
 * The transformation gives each of our resources its Lab's name. Once the Lab has declared them all, this warns of what
 * the run loses, and tells whether it removes a node or a part of an add-on that holds data.
 */
export function watchLab(
  lab: string,
  recorded: Recorded,
): { transformation: pulumi.ResourceTransformation; deletesFollow: Promise<boolean> } {
  const declared: Resource[] = [];
  return {
    transformation({ type, name, props, opts, resource }) {
      if (!(resource instanceof LabResource)) return undefined;
      const inputs = { ...props, lab };
      declared.push({ type, name, inputs });
      return { props: inputs, opts };
    },
    deletesFollow: recorded.then((all = []) => {
      const own = all.filter(({ inputs }) => inputs.lab === lab);
      for (const loss of comingLosses(own, declared)) void pulumi.log.warn(`Data is lost: ${loss}.`);
      return stepsBetween(own, declared).some(({ op, inputs }) => op === "delete" && inputs.holds);
    }),
  };
}
