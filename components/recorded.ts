/** What the stack had before this run. Pulumi asks no provider about a delete in a preview, so the program looks. */
import * as pulumi from "@pulumi/pulumi";
import { messageOf } from "../common/errors";
import { ofType, type Resource } from "../common/resources";
import { described, lossesOf, messagesOf } from "./losses";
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

function isResized(before: Resource, after: Resource): boolean {
  const sizes = ofType("Domain", [before, after]).map(({ inputs }) => [inputs.cpus, inputs.memoryMiB, inputs.diskGiB]);
  return String(sizes[0]) !== String(sizes[1]);
}

/** What is lost on the way from one Lab's recorded resources to those that it declares now. */
export function comingLosses(recorded: Resource[], declared: Resource[]): string[] {
  const findIn = (all: Resource[], { type, name }: Resource): Resource | undefined =>
    all.find((each) => each.type === type && each.name === name);
  const kept = declared.map((resource) => {
    const before = findIn(recorded, resource);
    if (!before) return { ...resource, op: "create" };
    return { ...resource, op: isResized(before, resource) ? "update" : "same" };
  });
  const deleted = recorded.filter((each) => !findIn(declared, each)).map((each) => ({ ...each, op: "delete" }));
  return messagesOf(lossesOf([...kept, ...deleted]));
}

/** Gives each of our resources its Lab's name. Once the Lab has declared them all, it warns of what this run loses. */
export function partOfLab(lab: string, recorded: Recorded): pulumi.ResourceTransformation {
  const declared: Resource[] = [];
  void recorded.then((all = []) => {
    const own = all.filter(({ inputs }) => inputs.lab === lab);
    for (const loss of comingLosses(own, declared)) void pulumi.log.warn(`Data is lost: ${loss}.`);
  });
  return ({ type, name, props, opts, resource }) => {
    if (!(resource instanceof LabResource)) return undefined;
    const inputs = { ...props, lab };
    declared.push({ type, name, inputs });
    return { props: inputs, opts };
  };
}
