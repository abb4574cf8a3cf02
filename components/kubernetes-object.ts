import * as pulumi from "@pulumi/pulumi";
import type { KubeObject } from "../common/kube-object";

/** The type that the SDK's class for this kind has. Its generic class gets the core group wrong. */
export function typeOf({ apiVersion, kind }: Pick<KubeObject, "apiVersion" | "kind">): string {
  return `kubernetes:${apiVersion.replace(/^v1$/, "core/v1")}:${kind}`;
}

/** A copy that Pulumi's Kubernetes provider does not wait for. */
export function unawaited(object: KubeObject): KubeObject {
  const annotations = { ...object.metadata.annotations, "pulumi.com/skipAwait": "true" };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

/** A resource of Pulumi's Kubernetes provider, of any kind. Its name in the cluster is fixed, so it goes before it is replaced. */
export class KubernetesObject extends pulumi.CustomResource {
  constructor(name: string, object: KubeObject, opts: pulumi.CustomResourceOptions) {
    super(typeOf(object), name, object, { ...opts, deleteBeforeReplace: true });
  }
}
