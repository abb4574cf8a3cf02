import * as pulumi from "@pulumi/pulumi";
import { type KubeObject, pathOf } from "../common/kube-object";
import type { Inputs } from "../common/resources";
import { type Args, LabResource } from "./resources";

export type ObjectClaim = pulumi.CustomResource & { standing: pulumi.Output<string[] | undefined> };

/** The step ahead of a set of Kubernetes objects, which looks at what the cluster has in their places. */
export function claimObjects(
  name: string,
  inputs: Args<Inputs["ObjectClaim"]>,
  opts: pulumi.CustomResourceOptions,
): ObjectClaim {
  return new LabResource("ObjectClaim", `${name}-objects`, inputs, opts, ["standing"]) as ObjectClaim;
}

/**
 * Options for an object in a lab that has started from a pack. If the packer's Pulumi has made the object, it is imported
 * with its data. Only the claim can tell that, and a transform is the one way to set `import` so late.
 */
export function adopting(
  object: KubeObject,
  claim: ObjectClaim,
  unrecorded: Promise<string[][]>,
): pulumi.CustomResourceOptions {
  const { namespace, name } = object.metadata;
  const transform: pulumi.ResourceTransform = async ({ props, opts }) => {
    // In a preview there may be no cluster to ask yet.
    if (pulumi.runtime.isDryRun() || !(await unrecorded).flat().includes(pathOf(object))) return undefined;
    const standing = await new Promise<string[] | undefined>((resolve) => claim.standing.apply(resolve));
    if (!standing?.includes(pathOf(object))) return undefined;
    const importing: pulumi.CustomResourceOptions = { ...opts, import: namespace ? `${namespace}/${name}` : name };
    return { props, opts: importing };
  };
  return { transforms: [transform] };
}
