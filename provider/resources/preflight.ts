import { randomId } from "../../common/ids";
import type { Inputs } from "../../common/resources";
import { endUse, noteUse } from "../cache/usage";
import type { Handler } from "../handler";
import { REFUSED, runHostChecks } from "../preflight";
import { requireNoFailure } from "../preflight/results";

/** The host's checks. They run again when the lab asks for something new, which is then also noted in the cache. */
export const preflight: Handler<Inputs["Preflight"]> = {
  replacedBy: [],
  updatedBy: ["machines", "artefacts", "images"],

  async create(needs, { progress, warn }) {
    progress("Checking the host and the sources");
    requireNoFailure(await runHostChecks(needs, { patient: true }), REFUSED, warn);
    await noteUse(needs);
    return { id: randomId() };
  },

  delete: (_id, needs) => endUse(needs),
};
