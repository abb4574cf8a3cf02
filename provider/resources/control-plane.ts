import { requireReady, requireSchema } from "../../host/api";
import { eventually, withTicks } from "../../host/wait";
import type { Handler } from "../handler";
import { randomId } from "../ids";
import type { Inputs } from "../types";

/** A new cluster that is fit for the Kubernetes provider, which asks once and gives up after 32 seconds. */
export const controlPlane: Handler<Inputs["ControlPlane"]> = {
  replacedBy: ["install"],
  updatedBy: [],

  async create({ api, master }, { progress }) {
    const ready = async (): Promise<void> => {
      await requireReady(api, master);
      await requireSchema(api);
    };
    await withTicks(
      progress,
      () => "Waiting for the API",
      () => eventually(600, ready),
    );
    return { id: randomId() };
  },
};
