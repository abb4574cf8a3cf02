/**
 * The preflight ahead of a rebuild. `lab rebuild` sets this variable for a preview that replaces the Preflight, so the
 * checks get what the user's own program asks for, secrets included, while the old lab still stands.
 */
import type { Inputs } from "../common/resources";
import { type Rebuilt, runHostChecks } from "./preflight";
import { requireNoFailure } from "./preflight/results";

export const REBUILD_VARIABLE = "OKD_LAB_REBUILD";

export async function checkForRebuild(requirements: Inputs["Preflight"]): Promise<void> {
  const rebuilt = process.env[REBUILD_VARIABLE] as Rebuilt | undefined;
  if (!rebuilt) return;
  const results = await runHostChecks(requirements, { patient: true, rebuilt });
  // The `up` that follows gives the warnings.
  requireNoFailure(results, "The lab cannot be built again as it is, so nothing was destroyed:", () => undefined);
}
