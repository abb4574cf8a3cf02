/** The Kubernetes objects that a copy has from its pack. */
import type * as pulumi from "@pulumi/pulumi";
import { digest } from "../../common/digest";
import { identityOf, type KubeObject } from "../../common/kube-object";
import type { Pack } from "../../common/packs/format";
import type { Inputs } from "../../common/resources";
import { type Args, LabResource } from "../resources";

export interface PackedCluster extends Args<Pick<Inputs["PackedObject"], "api">> {
  /** Empty in a lab that has not started from a pack. */
  packed: Pack["objects"];
}

export function fingerprints(objects: KubeObject[]): Pack["objects"] {
  return Object.fromEntries(objects.map((object) => [identityOf(object), digest(object)]));
}

export function isPacked(object: KubeObject, { packed }: PackedCluster): boolean {
  return identityOf(object) in packed;
}

/** `inputs` is the object with its secrets marked. */
export function packedObject(
  prefix: string,
  object: KubeObject,
  inputs: KubeObject,
  { api, packed }: PackedCluster,
  opts: pulumi.CustomResourceOptions,
): pulumi.CustomResource {
  const identity = identityOf(object);
  const isAsPacked = packed[identity] === digest(object);
  return new LabResource("PackedObject", `${prefix}-${identity}`, { api, object: inputs, isAsPacked }, opts);
}
