import { isDeepStrictEqual } from "node:util";
import { LabError } from "../../common/errors";
import { type KubeObject, pathOf } from "../../common/kube-object";
import { isMap } from "../../common/leaves";
import type { Inputs } from "../../common/resources";
import { atCreationOnly, type Context, type Handler } from "../handler";
import { whileProgressing, withProgress } from "../host/wait";
import { ApiError } from "../kube/api";
import { create, find, patch, remove } from "../kube/objects";

type PackedObject = Inputs["PackedObject"];
type Fields = Record<string, unknown>;

/** These are never deleted for the sake of a change. */
const KINDS_WITH_DATA = ["Namespace", "PersistentVolume", "PersistentVolumeClaim", "CustomResourceDefinition"];
/** Without it, older APIs leave the pods of a deleted object running. */
const WITH_DEPENDENTS = "?propagationPolicy=Background";

/** The JSON merge patch between two versions. It leaves alone what the cluster or a user has set beside them. */
function changeBetween(from: Fields, to: Fields): Fields {
  const changeOf = (key: string): unknown => {
    // Others write into these two maps as well, so they lose only our own keys.
    const [before, after = /^(labels|annotations)$/.test(key) ? {} : null] = [from[key], to[key]];
    return isMap(before) && isMap(after) ? changeBetween(before, after) : after;
  };
  const changed = Object.keys({ ...from, ...to }).filter((key) => !isDeepStrictEqual(from[key], to[key]));
  return Object.fromEntries(changed.map((key) => [key, changeOf(key)]));
}

/** A Secret keeps only `data`, so a key that goes has to be removed from that. */
function asStored(object: KubeObject): Fields {
  const { stringData, ...rest } = object;
  if (object.kind !== "Secret" || !isMap(stringData)) return object;
  const encoded = Object.entries(stringData).map(([key, text]) => [key, Buffer.from(String(text)).toString("base64")]);
  return { ...rest, data: { ...(rest.data as Fields), ...Object.fromEntries(encoded) } };
}

interface Workload {
  metadata: { generation: number };
  spec: { replicas: number };
  status: { observedGeneration?: number; replicas?: number; updatedReplicas?: number; readyReplicas?: number };
}

async function awaitRollout({ api, object }: PackedObject, { progress }: Context): Promise<void> {
  const { kind, metadata } = object;
  if (kind !== "Deployment" || metadata.annotations?.["pulumi.com/skipAwait"] === "true") return;
  const check = async (): Promise<void> => {
    const { metadata: stored, spec, status } = (await find<Workload>(api, pathOf(object))) ?? ({} as Partial<Workload>);
    const counts = [status?.replicas, status?.updatedReplicas, status?.readyReplicas].map((count) => count ?? 0);
    if (status?.observedGeneration === stored?.generation && counts.every((count) => count === spec?.replicas)) return;
    const [all, updated, ready] = counts;
    throw new LabError(
      `Of the ${all} pods of ${metadata.name}, ${updated} are up to date and ${ready} are ready. See its events.`,
    );
  };
  await withProgress(progress, `Waiting for ${metadata.name}`, () => whileProgressing(600, check));
}

/** Makes the object if it is missing, and otherwise changes it. `from` is the version that it was given before. */
async function apply(inputs: PackedObject, from: Fields, context: Context): Promise<void> {
  const { api, object } = inputs;
  const change = changeBetween(from, asStored(object));
  if (!(await whileProgressing(300, () => find(api, pathOf(object))))) await create(api, object);
  else if (!Object.keys(change).length) return;
  else {
    await patch(api, pathOf(object), change).catch(async (error: unknown) => {
      if (!(error instanceof ApiError && error.isAboutFixedField) || KINDS_WITH_DATA.includes(object.kind)) throw error;
      await remove(api, pathOf(object), WITH_DEPENDENTS);
      await create(api, object);
    });
  }
  await awaitRollout(inputs, context);
}

/**
 * An object of an add-on or a manifest that a copy's cluster has from its pack. Pulumi's Kubernetes provider refuses to
 * make what exists. Its import takes the cluster's own fields for inputs, and would then replace a bound claim.
 */
export const packedObject: Handler<PackedObject> = {
  onChange: { object: "update", ...atCreationOnly("api", "isAsPacked") },

  create: (inputs, context) => apply(inputs, inputs.isAsPacked ? asStored(inputs.object) : {}, context),
  update: (_id, olds, news, context) => apply(news, asStored(olds.object), context),

  // An API that does not answer has not said that the object is gone.
  read: (_id, { api, object }) =>
    find(api, pathOf(object)).then(
      (found) => (found ? {} : undefined),
      () => ({}),
    ),
  delete: (_id, { api, object }) => remove(api, pathOf(object), WITH_DEPENDENTS),
};
