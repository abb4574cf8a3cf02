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
  /** A proof of version 0.1.0 has recorded no `machines`. The first that it is given stand in for them. */
  firstMachines?: string;
  /** The facts from before an update that has failed. */
  earlier?: unknown;
};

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
    machines: (from, to, _olds, { firstMachines }) => ((from ?? firstMachines ?? to) === to ? [] : "update"),
    addon: "at creation only",
    proxy: "at creation only",
    firstMachines: "at creation only",
    earlier: "at creation only",
  },
  // Facts can hold a password.
  secrets: ["earlier"],
  remember(olds, news) {
    const firstMachines = olds.firstMachines ?? news.machines;
    return firstMachines ? { firstMachines } : {};
  },

  async create(inputs, context) {
    const id = randomId();
    // An add-on that has failed may have made things too, which `release` then removes.
    context.exists(id);
    await bringUp(inputs, context);
    return { id };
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
