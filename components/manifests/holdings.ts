/** Which of the manifests' objects hold the user's data. */
import { digest } from "../../common/digest";
import { identityOf, type KubeObject } from "../../common/kube-object";
import type { Holding } from "../../common/resources";
import { isNamespace } from "./planned";

export function holdingOf(object: KubeObject): Holding | undefined {
  const { name, namespace } = object.metadata;
  const losing = (loss: string): Holding => ({ losses: [loss] });
  if (isNamespace(object)) return losing(`the namespace ${name} is deleted, with all that is in it`);
  if (object.kind === "PersistentVolumeClaim")
    return losing(`the claim ${name} in ${namespace} is deleted, with its files`);
  if (object.kind === "PersistentVolume") return losing(`the volume ${name} is deleted`);
  if (object.kind === "CustomResourceDefinition") return losing(`all objects of the type ${name} are deleted`);
  return undefined;
}

/** By object. Pulumi's Kubernetes provider follows most changes of a claim or a volume, even of its size, by deleting it. */
export function fixedFields(objects: KubeObject[]): Record<string, string> {
  const claims = objects.filter(({ kind }) => kind.startsWith("PersistentVolume"));
  return Object.fromEntries(claims.map((claim) => [identityOf(claim), digest(claim.spec ?? null)]));
}
