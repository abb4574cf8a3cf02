import { randomId } from "../../common/ids";
import type { Inputs } from "../../common/resources";
import { endUse, noteUse } from "../cache/usage";
import type { Handler } from "../handler";
import { REFUSED, runHostChecks } from "../preflight";
import { requireNoFailure } from "../preflight/results";
import { checkForRebuild } from "../rebuild-check";

/** The host's checks. They run again when the lab asks for something new, which is then also noted in the cache. */
export const preflight: Handler<Inputs["Preflight"]> = {
  onChange: {
    machines: "update",
    artefacts: "update",
    images: "update",
    name: "at creation only",
    uri: "at creation only",
    programs: "at creation only",
    filledGiB: "at creation only",
    storagePath: "at creation only",
    allowUndersized: "at creation only",
    network: "at creation only",
    ranges: "at creation only",
    preparedImage: "at creation only",
    client: "at creation only",
    verifyImage: "at creation only",
    mirrors: "at creation only",
    sourceAdvice: "at creation only",
    fileProblems: "at creation only",
    proxy: "at creation only",
  },
  checkNew: checkForRebuild,

  async create(requirements, { progress, warn }) {
    progress("Checking the host and the sources");
    requireNoFailure(await runHostChecks(requirements, { patient: true }), REFUSED, warn);
    await noteUse(requirements);
    return { id: randomId() };
  },

  delete: (_id, requirements) => endUse(requirements),
};
