import type { Inputs } from "../../common/resources";
import { endUse, noteUse } from "../cache/usage";
import { atCreationOnly, type Handler } from "../handler";
import { Rebuilt, REFUSED, runHostChecks } from "../preflight";
import { requireNoFailure } from "../preflight/results";

/**
 * `lab rebuild` sets this variable for a preview that replaces the Preflight. The checks then get what the user's own
 * program asks for, secrets included, while the old lab still stands.
 */
export const REBUILD_VARIABLE = "OKD_LAB_REBUILD";

/** The host's checks. They run again when the lab asks for something new, which is then also noted in the cache. */
export const preflight: Handler<Inputs["Preflight"]> = {
  onChange: {
    machines: "update",
    artefacts: "update",
    images: "update",
    ...atCreationOnly("name", "uri", "programs", "filledGiB", "storagePath", "allowUndersized", "network"),
    ...atCreationOnly(
      "packedGiB",
      "ranges",
      "preparedImage",
      "client",
      "verifyImage",
      "mirrors",
      "sourceAdvice",
      "fileProblems",
      "proxy",
    ),
  },

  async checkNew(requirements) {
    const rebuilt = process.env[REBUILD_VARIABLE] as Rebuilt | undefined;
    if (!rebuilt) return;
    const results = await runHostChecks(requirements, { patient: true, rebuilt });
    // The `up` that follows gives the warnings.
    requireNoFailure(results, "The lab cannot be built again as it is, so nothing was destroyed:", () => undefined);
  },

  async create(requirements, { progress, warn }) {
    progress("Checking the host and the sources");
    requireNoFailure(await runHostChecks(requirements, { patient: true }), REFUSED, warn);
    noteUse(requirements);
  },

  delete: (_id, requirements) => endUse(requirements),
};
