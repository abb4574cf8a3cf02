import { LabError } from "../common/errors";
import { sweepScratch } from "../common/paths";
import { say, warn } from "./invocation";
import type { Pulumi } from "./pulumi";
import { clearDeadLocks } from "./setup/file-backend";
import { startPrivateIfUsed } from "./setup/hypervisor";
import type { LabState } from "./state";

/** Pulumi takes one flag for each URN. */
export function forEach(flag: string, urns: string[]): string[] {
  return [...new Set(urns)].flatMap((urn) => [flag, urn]);
}

/**
 * Clears the lock and the pending steps of a run that has died, and gives the state as that run left it. It changes
 * nothing in the lab. Each of our steps can be done twice, so none needs a decision.
 */
export async function clearDeadRun(pulumi: Pulumi, stack: string): Promise<LabState | undefined> {
  await sweepScratch();
  const isAlone = await clearDeadLocks(await pulumi.backend(), stack);
  const state = await pulumi.state();
  if (!isAlone || !state?.pending.length) return state;
  say(`Taking over ${state.pending.length} unfinished steps from a run that has died`);
  const ours = state.resources.filter(({ type }) => type.startsWith("okd-lab:")).map(({ urn }) => urn);
  const halfDeleted = state.pending.filter(({ type, urn }) => type === "deleting" && ours.includes(urn));
  if (halfDeleted.length) {
    await startPrivateIfUsed(state.uris);
    const targets = forEach(
      "--target",
      halfDeleted.map(({ urn }) => urn),
    );
    await pulumi.capture(["refresh", "--yes", "--skip-preview", ...targets]).catch((error: unknown) => {
      // What cannot be looked at stays in the state, and must not stand in the way of a destroy.
      if (!(error instanceof LabError)) throw error;
      warn(error.message);
    });
  }
  // An import drops the pending steps. It takes the lock, and so fails if a run has started meanwhile.
  await pulumi.capture(["stack", "import"], {}, await pulumi.capture(["stack", "export"]));
  return state;
}
