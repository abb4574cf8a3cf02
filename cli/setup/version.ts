/** Whether a Pulumi of the user's own is new enough for the commands that we give it. */
import { LAB } from "../../common/command";
import { run } from "../../provider/host/run";
import type { Progress } from "../../provider/host/wait";
import { PULUMI_VERSION } from "./built";

/** The first release with `pulumi destroy --exclude`, which `lab rebuild` needs. */
export const OLDEST_PULUMI = "3.158.0";

/** Only a warning, since a lab that an older Pulumi has built must still be stopped and destroyed. */
export async function warnOfOldPulumi(program: string, progress: Progress): Promise<void> {
  const printed = await run(program, ["version"], { env: { PULUMI_SKIP_UPDATE_CHECK: "true" } });
  const version = /^v?(\d+\.\d+\.\d+)/m.exec(printed)?.[1];
  if (!version) {
    // A build from source prints none unless it was given one.
    return progress(`warning: ${program} does not tell its version. The lab needs Pulumi ${OLDEST_PULUMI} or later.`);
  }
  if (version.localeCompare(OLDEST_PULUMI, "en", { numeric: true }) >= 0) return;
  progress(
    `warning: ${program} is Pulumi ${version}, and ${LAB} rebuild needs ${OLDEST_PULUMI} or later.\n` +
      `Upgrade it, or take it off the PATH. The next command then downloads Pulumi ${PULUMI_VERSION} for the lab alone.`,
  );
}
