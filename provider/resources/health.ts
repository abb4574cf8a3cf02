import { LabError } from "../../common/errors";
import { randomId } from "../../common/ids";
import type { Inputs } from "../../common/resources";
import type { Handler } from "../handler";
import { awaitHealthy } from "../health/cluster";
import { whileProgressing } from "../host/wait";
import { clusterNodes, requireClusterAdmin } from "../kube/api";
import { findOutages } from "../kube/core-services";

async function requireHealthyNow({ api, admin, members, services = [] }: Inputs["Health"]): Promise<void> {
  const [nodes, outages] = await Promise.all([
    clusterNodes(api),
    findOutages(api, services),
    requireClusterAdmin(admin),
  ]);
  const unready = members.find(({ fqdn }) => !nodes.get(fqdn));
  if (unready) throw new LabError(`${unready.node} is not Ready.`);
  if (outages[0]) throw new LabError(`The ${outages[0].service.name} does not answer.`);
}

/** The last step of a lab: its nodes are Ready, its admin gets in, and its router, registry and consoles answer. */
export const health: Handler<Inputs["Health"]> = {
  onChange: {
    install: "update",
    power: "update",
    members: "update",
    services: "update",
    api: "at creation only",
    admin: "at creation only",
    namespaces: "at creation only",
    approve: "at creation only",
  },

  async inspect(inputs) {
    try {
      await requireHealthyNow(inputs);
      return undefined;
    } catch (error) {
      if (!(error instanceof LabError)) throw error;
      return `The cluster is not healthy, so up waits for it. ${error.message}`;
    }
  },

  async create(inputs, context) {
    const id = randomId();
    // After a failure, `status` and `start` still find in the state which services to ask.
    context.exists(id);
    // This plugin was started for this run, and so before any VM that the run has booted.
    await awaitHealthy(inputs, { began: performance.timeOrigin, pods: "on booted nodes" }, context);
    await whileProgressing(180, () => requireClusterAdmin(inputs.admin));
    return { id };
  },
};
