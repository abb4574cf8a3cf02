import * as pulumi from "@pulumi/pulumi";
import { digest } from "../common/digest";
import type { Inputs } from "../common/resources";
import type { EnabledAddon } from "./addons";
import { type Args, LabResource } from "./resources";

/** The provider would wait minutes for these and then say little. The proof waits instead. */
const UNAWAITED = ["Deployment", "Service", "ServiceAccount", "PersistentVolume", "PersistentVolumeClaim"];

class KubernetesObject extends pulumi.CustomResource {}

/** An add-on's objects, stage by stage, and then its proof, which is returned. */
export function addonObjects(
  name: string,
  { name: addon, objects, facts }: EnabledAddon,
  cluster: Args<Pick<Inputs["Proof"], "api" | "machines" | "proxy">> & { provider: pulumi.ProviderResource },
  opts: pulumi.CustomResourceOptions & { dependsOn: pulumi.Resource[] },
): pulumi.Resource {
  const { provider, api, machines, proxy } = cluster;
  let dependsOn = opts.dependsOn;
  for (const stage of objects.filter(({ length }) => length)) {
    dependsOn = stage.map((object) => {
      const { kind, metadata } = object;
      const annotations = { ...metadata.annotations, "pulumi.com/skipAwait": "true" };
      const args = UNAWAITED.includes(kind) ? { ...object, metadata: { ...metadata, annotations } } : object;
      // The type that the SDK's class for this kind has. Its generic class gets the core group wrong.
      const type = `kubernetes:${object.apiVersion.replace(/^v1$/, "core/v1")}:${kind}`;
      return new KubernetesObject(type, `${name}-${metadata.name}`, args, {
        ...opts,
        provider,
        dependsOn,
        deleteBeforeReplace: true,
      });
    });
  }
  return new LabResource(
    "Proof",
    `${name}-proof`,
    { addon, api, machines, proxy, facts, made: digest(objects) },
    { ...opts, dependsOn },
  );
}
