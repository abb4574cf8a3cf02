import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import type { Inputs } from "../../common/resources";
import { atCreationOnly, type Handler } from "../handler";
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

/** The output `postponed` is set by a check that has failed ahead of deletes, and has the next run check again. */
type Health = Inputs["Health"] & { postponed?: true };

/** The closing check of a lab: its nodes are Ready, its admin gets in, and its router, registry and consoles answer. */
export const health: Handler<Health> = {
  onChange: {
    install: "update",
    power: "update",
    members: "update",
    services: "update",
    postponed: "update",
    ...atCreationOnly("api", "admin", "namespaces", "approve", "deletesFollow"),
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
    // After a failure, `status` and `start` still find in the state which services to ask.
    context.exists();
    try {
      // This plugin was started for this run, and so before any VM that the run has booted.
      await awaitHealthy(inputs, { began: performance.timeOrigin, pods: "on booted nodes" }, context);
      await whileProgressing(180, () => requireClusterAdmin(inputs.admin));
      return {};
    } catch (error) {
      // Pulumi deletes last, and not after a failure. But a delete may be the cure, as of a dead NFS server's add-on.
      if (!inputs.deletesFollow || !(error instanceof LabError)) throw error;
      context.timing?.discard();
      context.warn(`${error.message}
What this run removes may cure that. To check again, run: ${labCommand("up")}`);
      return { outputs: { postponed: true } };
    }
  },
};
