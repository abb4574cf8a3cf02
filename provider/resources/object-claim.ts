import { randomId } from "../../common/ids";
import type { Inputs } from "../../common/resources";
import type { Handler } from "../handler";
import { whileProgressing } from "../host/wait";
import { find, removeStray } from "../kube/objects";

/** The output `claimed` has the paths at which nothing stood when the add-on began to make its objects. */
type ObjectClaim = Inputs["ObjectClaim"] & { claimed?: string[] };

async function claim({ api, unrecorded }: ObjectClaim, earlier: string[] = []): Promise<{ claimed: string[] }> {
  const claimed: string[] = [];
  for (const path of unrecorded) {
    if (earlier.includes(path)) await removeStray(api, path);
    if (!(await whileProgressing(300, () => find(api, path)))) claimed.push(path);
  }
  return { claimed };
}

/**
 * Pulumi's Kubernetes provider refuses an object that a killed run has made and not recorded. So this resource records
 * the free paths before an add-on's objects are made. What the next run finds there unrecorded is ours, and is removed.
 */
export const objectClaim: Handler<ObjectClaim> = {
  onChange: {
    unrecorded: (_from, to) => (to.length ? "update" : []),
    api: "at creation only",
    claimed: "at creation only",
  },

  async inspect({ unrecorded }) {
    if (!unrecorded.length) return undefined;
    return "The last run did not make all of this add-on's objects, so up removes any that it left unrecorded.";
  },

  create: async (inputs) => ({ id: randomId(), outputs: await claim(inputs) }),
  update: (_id, olds, news) => claim(news, olds.claimed),
};
