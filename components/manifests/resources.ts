/** The manifests' objects as resources of Pulumi's Kubernetes provider. */
import * as pulumi from "@pulumi/pulumi";
import { digest } from "../../common/digest";
import { identityOf, type KubeObject, pathOf } from "../../common/kube-object";
import { type Leaf, mapLeaves } from "../../common/leaves";
import type { Inputs } from "../../common/resources";
import { KubernetesObject, typeOf, unawaited } from "../kubernetes-object";
import { isPacked, type PackedCluster, packedObject } from "../packs/objects";
import type { Recorded } from "../recorded";
import { type Args, LabResource } from "../resources";
import { fillMarkers, hasMarker } from "./generated";
import { fixedFields, holdingOf } from "./holdings";
import { mustPrecede, stageOf } from "./order";
import { isNamespace, type Manifest, unknownKinds } from "./planned";

/** The provider would wait for a pod that comes in a later stage, or for an address that nothing in a lab gives. */
const UNAWAITED = ["Service", "Ingress", "ServiceAccount", "PersistentVolume", "PersistentVolumeClaim", "Secret"];

export interface ManifestCluster extends Args<Pick<Inputs["ManifestSetup"], "install">>, PackedCluster {
  provider: pulumi.ProviderResource;
  recorded: Recorded;
  /** The lab's secret from which Templates' generated parameters follow. */
  seed: pulumi.Output<string>;
  /** The users' projects, by name. */
  projects: Map<string, pulumi.Resource>;
}

type Options = pulumi.CustomResourceOptions & { dependsOn: pulumi.Resource[] };

/** The object's inputs, with its secrets marked. `secretFields` are the top-level fields that hold one. */
function inputsOf(given: KubeObject, seed: pulumi.Output<string>): { inputs: KubeObject; secretFields: string[] } {
  const secretFields = new Set<string>();
  const marked = ({ path, value }: Leaf): unknown => {
    const isSecret =
      (given.kind === "Secret" && /^(data|stringData)$/.test(String(path[0]))) || path.join(".") === "spec.tls.key";
    if (!isSecret && !hasMarker(value)) return value;
    // The provider needs an object's metadata in plain text. It hides a secret in there by itself.
    if (path[0] !== "metadata") secretFields.add(String(path[0]));
    return pulumi.secret(hasMarker(value) ? seed.apply((secret) => fillMarkers(value, secret)) : value);
  };
  const inputs = mapLeaves(UNAWAITED.includes(given.kind) ? unawaited(given) : given, marked) as KubeObject;
  return { inputs, secretFields: [...secretFields] };
}

/** Makes every object, and gives the resources. */
export function manifestObjects(
  name: string,
  manifests: Manifest[],
  cluster: ManifestCluster,
  opts: Options,
): pulumi.CustomResource[] {
  const { api, install, provider, recorded, seed, projects } = cluster;
  const objects = manifests.map(({ object }) => object);
  const nameOf = (object: KubeObject): string => `${name}-${identityOf(object)}`;
  const known = new Set([...objects.filter(isNamespace).map(({ metadata }) => metadata.name), ...projects.keys()]);
  const used = [...new Set(objects.flatMap(({ metadata }) => metadata.namespace ?? []))].sort();
  const [defined, namespaces] = [used.filter((each) => known.has(each)), used.filter((each) => !known.has(each))];
  const fixed = fixedFields(objects);
  // If the state cannot be read, any of them may exist.
  const existing = recorded.then((stored) =>
    Object.keys(fixed).filter((identity) => stored?.some((each) => each.name === `${name}-${identity}`) ?? true),
  );
  const needs = { api, install, kinds: unknownKinds(manifests), namespaces, defined, fixed, existing };
  const setup = new LabResource("ManifestSetup", `${name}-setup`, needs, opts);

  // An object's ObjectData has its name and comes after it. So data that the state has ever had is never taken for a leftover.
  const unrecorded = recorded.then((stored) => {
    const names = new Set(stored?.map((each) => each.name));
    const paths = stored
      ? objects.filter((object) => !names.has(nameOf(object)) && !isPacked(object, cluster)).map(pathOf)
      : [];
    return paths.length ? [paths] : [];
  });
  const claimed = { api, made: digest(objects.map(identityOf)), unrecorded };
  const claim = new LabResource("ObjectClaim", `${name}-objects`, claimed, { ...opts, dependsOn: [setup] });

  const made: { object: KubeObject; resource: pulumi.CustomResource }[] = [];
  for (const { object, api: served } of manifests.toSorted((a, b) => stageOf(a.object) - stageOf(b.object))) {
    const earlier = made.filter((each) => mustPrecede(each.object, object)).map(({ resource }) => resource);
    const project = projects.get(object.metadata.namespace ?? "") ?? [];
    const { inputs, secretFields } = inputsOf(object, seed);
    const options = { ...opts, dependsOn: [...opts.dependsOn, claim, ...earlier].concat(project) };
    const resource = isPacked(object, cluster)
      ? packedObject(name, object, inputs, cluster, options)
      : new KubernetesObject(nameOf(object), inputs, {
          ...options,
          provider,
          additionalSecretOutputs: secretFields,
          // Another version of its API is still the same object.
          aliases: served.twins.map((apiVersion) => ({ type: typeOf({ ...object, apiVersion }) })),
        });
    made.push({ object, resource });
    const holds = holdingOf(object);
    if (holds) new LabResource("ObjectData", nameOf(object), { holds }, { ...opts, dependsOn: [resource] });
  }
  return made.map(({ resource }) => resource);
}
