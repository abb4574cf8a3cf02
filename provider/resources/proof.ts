import { LabError } from "../../common/errors";
import { randomId } from "../../common/ids";
import type { Inputs } from "../../common/resources";
import { PROVERS } from "../addons";
import type { Context, Handler } from "../handler";
import { withProxy } from "../host/proxy";
import { eventually, withProgress } from "../host/wait";
import { clusterNodes } from "../kube/api";

const API_SECONDS = 15 * 60;

type Proof = Inputs["Proof"] & {
  /** The first `machines` that this resource was given. It stands in while no proof has recorded any. */
  firstMachines?: string;
  /** After an update that failed: the facts from before it. */
  earlier?: unknown;
};

async function settle({ addon, api, facts, proxy }: Proof, context: Context, earlier?: unknown): Promise<void> {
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
  replacedBy: [],
  updatedBy: ["api", "facts", "made"],
  // Facts can hold a password.
  secrets: ["earlier"],
  remember(olds, news) {
    const firstMachines = olds.firstMachines ?? news.machines;
    return firstMachines ? { firstMachines } : {};
  },
  compare(olds, news) {
    const proved = olds.machines ?? news.firstMachines ?? news.machines;
    return { updates: proved === news.machines ? [] : ["machines"] };
  },
  refusals: (olds, { addon, facts }) => PROVERS[addon].refusals?.(olds.facts, facts) ?? [],

  async create(inputs, context) {
    const id = randomId();
    // An add-on that has failed may have made things too, which `release` then removes.
    context.exists(id);
    await settle(inputs, context);
    return { id };
  },

  async update(id, olds, news, context) {
    const earlier = olds.earlier ?? olds.facts;
    context.exists(id, { earlier });
    await settle(news, context, earlier);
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
