import type { ApiAccess } from "../../common/kubeconfig";
import type { Inputs } from "../../common/resources";
import type { Context, Handler } from "../handler";
import { whileProgressing, withProgress } from "../host/wait";
import { apiAnswers, clusterNodes, requireReady, requireSchema } from "../kube/api";
import { openTunnelAsListed } from "../ssh/tunnel";

async function awaitApi(api: ApiAccess, { progress }: Context, check: () => Promise<unknown>): Promise<void> {
  if (api.tunnel) await openTunnelAsListed(api.tunnel, api.server);
  const wait = async (): Promise<void> => {
    await whileProgressing(600, check);
    // A request that is given up still costs the server its work, so the first one may take its time.
    await whileProgressing(600, () => requireSchema(api, 600));
    await whileProgressing(600, () => requireSchema(api, 15), 10);
  };
  await withProgress(progress, "Waiting for the API", wait);
}

/** An API that is fit for the Kubernetes provider, which asks once and gives up after 32 seconds. */
export const controlPlane: Handler<Inputs["ControlPlane"]> = {
  onChange: { install: "replace", power: "update", api: "update", master: "at creation only" },

  inspect: async ({ api }) => ((await apiAnswers(api)) ? undefined : "The API does not answer, so up waits for it."),

  create: ({ api, master }, context) => awaitApi(api, context, () => requireReady(api, master)),

  // After a long stop the master may need a new certificate to be Ready, which the Health resource approves.
  update: (_id, _olds, { api }, context) => awaitApi(api, context, () => clusterNodes(api)),
};
