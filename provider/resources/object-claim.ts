import type { Named } from "../../common/kube-object";
import type { Inputs } from "../../common/resources";
import { atCreationOnly, type Handler } from "../handler";
import { whileProgressing } from "../host/wait";
import { find, remove } from "../kube/objects";

/** The output `claimed` has the paths at which nothing stood when the add-on began to make its objects. */
type ObjectClaim = Inputs["ObjectClaim"] & { claimed?: string[] };

async function claim({ api, unrecorded }: ObjectClaim, earlier: string[] = []): Promise<{ claimed: string[] }> {
  const found = new Map<string, Named | undefined>();
  for (const path of unrecorded.flat()) found.set(path, await whileProgressing(300, () => find<Named>(api, path)));
  // A killed run has stopped within one stage. If a later one has objects, the state has lost an add-on that is in use.
  const [firstStage = [], ...laterStages] = unrecorded;
  for (const path of laterStages.flat().some((each) => found.get(each)) ? [] : firstStage) {
    const isPulumis = found.get(path)?.metadata.labels?.["app.kubernetes.io/managed-by"] === "pulumi";
    if (!isPulumis || !earlier.includes(path)) continue;
    await remove(api, path);
    found.delete(path);
  }
  return { claimed: unrecorded.flat().filter((path) => !found.get(path)) };
}

/**
 * Pulumi's Kubernetes provider refuses an object that a killed run has made and not recorded. So this resource records
 * the free paths before an add-on's objects are made. What the next run finds there unrecorded is ours, and is removed.
 */
export const objectClaim: Handler<ObjectClaim> = {
  onChange: { made: "update", ...atCreationOnly("api", "unrecorded", "claimed") },

  async inspect({ unrecorded }) {
    if (!unrecorded.length) return undefined;
    return "The state lacks some of these objects, so up first removes any that a killed run has left.";
  },

  create: async (inputs) => ({ outputs: await claim(inputs) }),
  update: (_id, olds, news) => claim(news, olds.claimed),
};
