import { endUse, noteUse } from "../../host/artefacts/usage";
import { hostFindings, REFUSED } from "../../host/preflight";
import { requireNoFailure } from "../../host/preflight/findings";
import type { Handler } from "../handler";
import { randomId } from "../ids";
import type { Inputs } from "../types";

/** The host's checks. They run again when the lab asks for something new, which is then also noted in the cache. */
export const preflight: Handler<Inputs["Preflight"]> = {
  replacedBy: [],
  updatedBy: ["machines", "artefacts", "images"],

  async create(needs, { progress, warn }) {
    progress("Checking the host and the sources");
    requireNoFailure(await hostFindings(needs, { patient: true }), REFUSED, warn);
    await noteUse(needs);
    return { id: randomId() };
  },

  delete: (_id, needs) => endUse(needs),
};
