import { randomId } from "../../common/ids";
import type { Inputs } from "../../common/resources";
import type { Handler } from "../handler";
import { whileProgressing, withProgress } from "../host/wait";
import { clusterNodes, requireReady } from "../kube/api";
import { patch } from "../kube/objects";
import { isPending, runPlaybook } from "../playbook/retry";
import { runScript } from "../ssh";

/** A worker's place in the cluster. */
export const membership: Handler<Inputs["Membership"]> = {
  replacedBy: ["volume", "install"],
  updatedBy: [],
  deleteBeforeReplace: true,

  async create(inputs, context) {
    const { api, node, labels = {} } = inputs;
    const nodes = await whileProgressing(300, () => clusterNodes(api));
    const job = `join-${node}`;
    // The cluster has the node before its playbook ends.
    if (!nodes.has(node) || (await isPending(job, inputs))) await runPlaybook(job, inputs, context);
    await withProgress(
      context.progress,
      () => `Waiting for ${node} to be Ready`,
      () => whileProgressing(600, () => requireReady(api, node)),
    );
    if (Object.keys(labels).length) await patch(api, `/api/v1/nodes/${node}`, { metadata: { labels } });
    return { id: randomId() };
  },

  // A cluster that does not answer fails the refresh, and so drops nothing.
  read: async (_id, { api, node }) => ((await clusterNodes(api)).has(node) ? {} : undefined),

  async delete(_id, { master, node, drain }, { progress }) {
    await withProgress(
      progress,
      () => `Draining ${node}`,
      () => runScript(master, `take ${node} out of the cluster`, drain),
    );
  },
};
