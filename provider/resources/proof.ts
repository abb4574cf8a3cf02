import { PROVERS } from "../../addons/provers";
import { clusterNodes } from "../../host/api";
import { withProxy } from "../../host/proxy";
import { eventually, withTicks } from "../../host/wait";
import { LabError } from "../../plan/errors";
import type { Handler } from "../handler";
import { randomId } from "../ids";
import type { Inputs } from "../types";

const API_SECONDS = 15 * 60;

/** An add-on that has been seen to work. */
export const proof: Handler<Inputs["Proof"]> = {
  replacedBy: [],
  updatedBy: ["api", "facts", "made", "machines"],
  refusals: (olds, { addon, facts }) => PROVERS[addon].refusals?.(olds.facts, facts) ?? [],

  async create({ addon, api, facts, proxy }, { progress, tell, exists }) {
    const id = randomId();
    // An add-on that has failed may have made things too, which `release` then removes.
    exists(id);
    let line = `Proving ${addon}`;
    const settle = async (): Promise<string> => {
      // A master that has just restarted answers over SSH well before its API does.
      await eventually(API_SECONDS, () => clusterNodes(api));
      return PROVERS[addon].settle(api, facts, (said) => progress((line = said)));
    };
    tell(
      await withTicks(
        progress,
        () => line,
        () => withProxy(proxy, settle),
      ),
    );
    return { id };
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
