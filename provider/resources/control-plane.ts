import { randomId } from "../../common/ids";
import type { Inputs } from "../../common/resources";
import type { Handler } from "../handler";
import { whileProgressing, withProgress } from "../host/wait";
import { requireReady, requireSchema } from "../kube/api";

/** A new cluster that is fit for the Kubernetes provider, which asks once and gives up after 32 seconds. */
export const controlPlane: Handler<Inputs["ControlPlane"]> = {
  replacedBy: ["install"],
  updatedBy: [],

  async create({ api, master }, { progress }) {
    const ready = async (): Promise<void> => {
      await whileProgressing(600, () => requireReady(api, master));
      // A request that is given up still costs the server its work, so the first one may take its time.
      await whileProgressing(600, () => requireSchema(api, 600));
      await whileProgressing(600, () => requireSchema(api, 15), 10);
    };
    await withProgress(progress, () => "Waiting for the API", ready);
    return { id: randomId() };
  },
};
