import { randomId } from "../../common/ids";
import type { Inputs } from "../../common/resources";
import type { Context, Handler } from "../handler";
import { awaitCoreServices } from "../health/core-services";
import { clusterNodes } from "../kube/api";
import { findOutages } from "../kube/core-services";
import { tellSummary } from "./login";
import { compareVariables } from "./playbook";

async function settle(id: string, { api, services, summary }: Inputs["CoreServices"], context: Context): Promise<void> {
  // After a failure `status` and `start` still find in the state what to ask, and the next `up` asks again.
  context.exists(id);
  await awaitCoreServices(api, services, context.progress);
  tellSummary(summary, context);
}

/** The proof that the router, the registry and the consoles answer. The installer waits for neither of the first two. */
export const coreServices: Handler<Inputs["CoreServices"]> = {
  replacedBy: ["install"],
  updatedBy: ["services", "machines"],
  compare: compareVariables,

  async create(inputs, context) {
    const id = randomId();
    await settle(id, inputs, context);
    return { id };
  },

  update: (id, _olds, news, context) => settle(id, news, context),

  async read(_id, { api, services }) {
    // A cluster that does not answer fails the refresh, as it does for the other resources.
    await clusterNodes(api);
    return (await findOutages(api, services)).length ? { machines: "broken" } : {};
  },
};
