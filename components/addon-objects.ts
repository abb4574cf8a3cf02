import type * as pulumi from "@pulumi/pulumi";
import { digest } from "../common/digest";
import { type KubeObject, pathOf } from "../common/kube-object";
import { type Inputs, ofType } from "../common/resources";
import { addonHolding, type EnabledAddon } from "./addons";
import { KubernetesObject, typeOf, unawaited } from "./kubernetes-object";
import { isPacked, type PackedCluster, packedObject } from "./packs/objects";
import type { Recorded } from "./recorded";
import { type Args, LabResource } from "./resources";

/** The provider would wait minutes for these and then say little. The proof waits instead. */
const UNAWAITED = ["Deployment", "Service", "ServiceAccount", "PersistentVolume", "PersistentVolumeClaim"];

interface ClusterArgs extends Args<Pick<Inputs["Proof"], "machines" | "proxy">>, PackedCluster {
  provider: pulumi.ProviderResource;
  recorded: Recorded;
}

/** An add-on's objects, stage by stage, and then its proof, which is returned. */
export function addonObjects(
  name: string,
  { name: addon, objects, facts }: EnabledAddon,
  cluster: ClusterArgs,
  opts: pulumi.CustomResourceOptions & { dependsOn: pulumi.Resource[] },
): pulumi.CustomResource {
  const { provider, api, machines, proxy, recorded } = cluster;
  const made = digest(objects);
  const nameOf = ({ metadata }: KubeObject): string => `${name}-${metadata.name}`;
  const unrecorded = recorded.then((stored) => {
    // No object may be taken for a killed run's if the state cannot be read, or if a run has gone on to the proof.
    if (!stored || ofType("Proof", stored).some((each) => each.name === `${name}-proof` && each.inputs.made === made)) {
      return [];
    }
    const isStored = (object: KubeObject): boolean =>
      isPacked(object, cluster) || stored.some((each) => each.type === typeOf(object) && each.name === nameOf(object));
    const stages = objects.map((stage) => stage.filter((object) => !isStored(object)).map(pathOf));
    return stages.filter((paths) => paths.length > 0);
  });

  let dependsOn: pulumi.Resource[] = [
    new LabResource("ObjectClaim", `${name}-objects`, { api, made, unrecorded }, opts),
  ];
  for (const stage of objects.filter((each) => each.length > 0)) {
    const options = { ...opts, dependsOn };
    dependsOn = stage.map((object) => {
      const inputs = UNAWAITED.includes(object.kind) ? unawaited(object) : object;
      if (isPacked(object, cluster)) return packedObject(name, object, inputs, cluster, options);
      return new KubernetesObject(nameOf(object), inputs, { ...options, provider });
    });
  }
  const inputs = { addon, api, machines, proxy, facts, made, holds: addonHolding(addon, "proof") };
  return new LabResource("Proof", `${name}-proof`, inputs, { ...opts, dependsOn });
}
