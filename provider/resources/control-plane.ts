import { requireReady, requireSchema } from "../../host/api";
import { whileProgressing, withTicks } from "../../host/wait";
import type { Handler } from "../handler";
import { randomId } from "../ids";
import type { Inputs } from "../types";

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
    await withTicks(progress, () => "Waiting for the API", ready);
    return { id: randomId() };
  },
};
