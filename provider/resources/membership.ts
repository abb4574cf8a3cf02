import { labCommand } from "../../common/command";
import type { Inputs } from "../../common/resources";
import { atCreationOnly, type Handler } from "../handler";
import { whileProgressing, withProgress } from "../host/wait";
import { clusterNodes, requireReady } from "../kube/api";
import { patch } from "../kube/objects";
import { jobFor, runPlaybook } from "../playbook/retry";
import { runScript } from "../ssh";
import { PLAYBOOK_RUN } from "./playbook";

/** A worker's place in the cluster. */
export const membership: Handler<Inputs["Membership"]> = {
  onChange: {
    ...PLAYBOOK_RUN,
    volume: "replace",
    install: "replace",
    // The playbook that joins a node is not meant for one that is in the cluster already.
    hostVariables(from, to, olds, news) {
      if (olds.volume !== news.volume) return [];
      const [name] = Object.keys({ ...from, ...to });
      const advice = `Change them back, or lose its disks with: ${labCommand(`rebuild ${name}`)}`;
      return [{ reason: `nodes.${name}.variables cannot change once the node has joined. ${advice}` }];
    },
    ...atCreationOnly("files", "expressions", "node", "api", "drain", "labels", "power"),
  },
  deleteBeforeReplace: true,

  async inspect({ api, node }) {
    // The ControlPlane resource reports an API that does not answer.
    const nodes = await clusterNodes(api).catch(() => undefined);
    return nodes && !nodes.has(node) ? `${node} is not in the cluster, so up joins it again.` : undefined;
  },

  async create(inputs, context) {
    const { api, node, labels = {} } = inputs;
    const nodes = await whileProgressing(300, () => clusterNodes(api));
    const job = `join-${node}`;
    // The cluster has the node before its playbook ends, so a job that an earlier `up` has left is seen to its end.
    if (!nodes.has(node) || (await jobFor(job, inputs).exists())) await runPlaybook(job, inputs, context);
    await withProgress(context.progress, `Waiting for ${node} to be Ready`, () =>
      whileProgressing(600, () => requireReady(api, node)),
    );
    if (Object.keys(labels).length) await patch(api, `/api/v1/nodes/${node}`, { metadata: { labels } });
  },

  async delete(_id, { api, master, node, drain }, { progress }) {
    const leave = async (): Promise<void> => {
      // This run may have only just started the master.
      await whileProgressing(600, () => clusterNodes(api));
      await runScript(master, `take ${node} out of the cluster`, drain);
    };
    await withProgress(progress, `Draining ${node}`, leave);
  },
};
