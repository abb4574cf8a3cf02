/** What earlier runs have left in this stack's state. */
import * as pulumi from "@pulumi/pulumi";

export interface Stored {
  type: string;
  name: string;
  /** Secrets arrive as plain values. */
  outputs: Record<string, unknown>;
}

export function nameIn(urn: string): string {
  return urn.split("::").slice(3).join("::");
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

/** By a function of the engine itself, which works in a preview and under `--target` too. It throws if it cannot read. */
export async function storedResources(): Promise<Stored[]> {
  const answer = (await pulumi.runtime.invoke("pulumi:pulumi:readStackResourceOutputs", { stackName: stackName() })) as
    { outputs?: Record<string, Omit<Stored, "name">> } | undefined;
  return Object.entries(answer?.outputs ?? {}).map(([urn, resource]) => ({ ...resource, name: nameIn(urn) }));
}
