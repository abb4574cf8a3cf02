/** What earlier runs have left in this stack's state. */
import * as pulumi from "@pulumi/pulumi";
import { setTimeout } from "node:timers/promises";
import { identify } from "../common/resources";

const ATTEMPTS = 10;

export interface Stored {
  type: string;
  name: string;
  /** Secrets arrive as plain values. */
  outputs: Record<string, unknown>;
}

/** Pulumi Cloud would look for a bare name in the user's default organisation, and old file backends take no other. */
function stackName(): string {
  try {
    const organization = pulumi.getOrganization();
    // A file or bucket backend always has this one.
    if (organization !== "organization") return `${organization}/${pulumi.getProject()}/${pulumi.getStack()}`;
  } catch {
    // There is no organisation.
  }
  return pulumi.getStack();
}

/** By a function of the engine itself, which works in a preview and under `--target` too. */
async function read(): Promise<Stored[]> {
  const answer = (await pulumi.runtime.invoke("pulumi:pulumi:readStackResourceOutputs", { stackName: stackName() })) as
    { outputs?: Record<string, Omit<Stored, "name">> } | undefined;
  return Object.entries(answer?.outputs ?? {}).map(([urn, resource]) => ({ ...resource, name: identify(urn).name }));
}

/** Throws if the state cannot be read. */
export async function storedResources(): Promise<Stored[]> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await read();
    } catch (error) {
      if (attempt === ATTEMPTS) throw error;
    }
    // During an `up` the engine is writing the state too, and a file backend cannot be read at that moment.
    await setTimeout(200);
  }
}
