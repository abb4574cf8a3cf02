import type * as pulumi from "@pulumi/pulumi";
import { digest } from "../common/digest";
import { type KubeObject, pathOf } from "../common/kube-object";
import { type Inputs, ofType } from "../common/resources";
import { addonHolding, type EnabledAddon } from "./addons";
import { KubernetesObject, typeOf, unawaited } from "./kubernetes-object";
import { adopting, claimObjects } from "./object-claim";
import type { Recorded } from "./recorded";
import { type Args, LabResource } from "./resources";

/** The provider would wait minutes for these and then say little. The proof waits instead. */
const UNAWAITED = ["Deployment", "Service", "ServiceAccount", "PersistentVolume", "PersistentVolumeClaim"];

interface ClusterArgs extends Args<Pick<Inputs["Proof"], "api" | "machines" | "proxy">> {
  provider: pulumi.ProviderResource;
  recorded: Recorded;
  /** Whether the lab has started from a pack, whose cluster may have the objects already. */
  isCopy: boolean;
}

/** An add-on's objects, stage by stage, and then its proof, which is returned. */
export function addonObjects(
  name: string,
  { name: addon, objects, facts }: EnabledAddon,
  { provider, api, machines, proxy, recorded, isCopy }: ClusterArgs,
  opts: pulumi.CustomResourceOptions & { dependsOn: pulumi.Resource[] },
): pulumi.CustomResource {
  const made = digest(objects);
  const nameOf = ({ metadata }: KubeObject): string => `${name}-${metadata.name}`;
  const unrecorded = recorded.then((stored) => {
    // No object may be taken for a killed run's if the state cannot be read, or if a run has gone on to the proof.
    if (!stored || ofType("Proof", stored).some((each) => each.name === `${name}-proof` && each.inputs.made === made)) {
      return [];
    }
    const isStored = (object: KubeObject): boolean =>
      stored.some((each) => each.type === typeOf(object) && each.name === nameOf(object));
    const stages = objects.map((stage) => stage.filter((object) => !isStored(object)).map(pathOf));
    return stages.filter((paths) => paths.length > 0);
  });

  const claim = claimObjects(name, { api, made, unrecorded }, opts);
  let dependsOn: pulumi.Resource[] = [claim];
  for (const stage of objects.filter((each) => each.length > 0)) {
    const options = { ...opts, provider, dependsOn };
    dependsOn = stage.map((object) => {
      const inputs = UNAWAITED.includes(object.kind) ? unawaited(object) : object;
      return new KubernetesObject(nameOf(object), inputs, {
        ...options,
        ...(isCopy && adopting(object, claim, unrecorded)),
      });
    });
  }
  const inputs = { addon, api, machines, proxy, facts, made, holds: addonHolding(addon, "proof") };
  return new LabResource("Proof", `${name}-proof`, inputs, { ...opts, dependsOn });
}
