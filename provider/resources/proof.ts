import { LabError } from "../../common/errors";
import type { Inputs } from "../../common/resources";
import { PROVERS } from "../addons";
import { atCreationOnly, type Context, type Handler } from "../handler";
import { withProxy } from "../host/proxy";
import { eventually, withProgress } from "../host/wait";
import { clusterNodes } from "../kube/api";

const API_SECONDS = 15 * 60;

/** `earlier` has the facts from before an update that has failed. */
type Proof = Inputs["Proof"] & { earlier?: unknown };

async function bringUp({ addon, api, facts, proxy }: Proof, context: Context, earlier?: unknown): Promise<void> {
  let line = `Proving ${addon}`;
  const work = async (): Promise<string> => {
    // A master that has just restarted answers over SSH well before its API does.
    await eventually(API_SECONDS, () => clusterNodes(api));
    return PROVERS[addon].bringUp(api, facts, (said) => context.progress((line = said)), earlier);
  };
  context.tell(
    await withProgress(
      context.progress,
      () => line,
      () => withProxy(proxy, work),
    ),
  );
}

/** An add-on that has been seen to work. */
export const proof: Handler<Proof> = {
  onChange: {
    api: "update",
    made: "update",
    facts(from, to, { addon }) {
      const reasons = PROVERS[addon].refusals?.(from, to) ?? [];
      return reasons.length ? reasons.map((reason) => ({ reason })) : "update";
    },
    machines: "update",
    ...atCreationOnly("addon", "proxy", "earlier"),
  },
  // Facts can hold a password.
  secrets: ["earlier"],

  async create(inputs, context) {
    // An add-on that has failed may have made things too, which `release` then removes.
    context.exists();
    await bringUp(inputs, context);
  },

  async update(id, olds, news, context) {
    const earlier = olds.earlier ?? olds.facts;
    context.exists(id, { earlier });
    await bringUp(news, context, earlier);
  },

  async read(_id, { addon, api, facts }) {
    // A cluster that does not answer is no broken add-on.
    await clusterNodes(api);
    return PROVERS[addon].check(api, facts).then(
      () => ({}),
      (error: unknown) => (error instanceof LabError ? { made: "broken" } : Promise.reject(error)),
    );
  },

  delete: async (_id, { addon, api, facts }, { progress }) => PROVERS[addon].release?.(api, facts, progress),
};
