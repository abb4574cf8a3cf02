import { LabError } from "../../common/errors";
import { findProgram, missingPrograms, packagesFor } from "../../provider/host/programs";
import { run, tryRun } from "../../provider/host/run";
import { HOST_SYSTEM } from "../../provider/host/systems";
import { type Progress, withProgress } from "../../provider/host/wait";

export function isRoot(): boolean {
  return process.getuid?.() === 0;
}

/** Whether `ensurePrograms` can install all of these itself. */
export function canInstall(programs: string[]): boolean {
  const system = HOST_SYSTEM;
  return isRoot() && system !== undefined && !programs.some((program) => system.unpackaged.includes(program));
}

/** As root, installs the packages of the missing programs. Anyone else is given the line to run. */
export async function ensurePrograms(programs: string[], progress: Progress): Promise<void> {
  const missing = [...new Set(programs)].filter((program) => !findProgram(program));
  if (!missing.length) return;
  if (!HOST_SYSTEM || !canInstall(missing)) throw new LabError(missingPrograms(missing));
  const [manager = "", ...args] = [...HOST_SYSTEM.install, ...packagesFor(missing, HOST_SYSTEM)];
  const env = { DEBIAN_FRONTEND: "noninteractive" };
  await withProgress(progress, `Installing ${missing.join(", ")} (usually 1 to 2 minutes, once)`, async () => {
    // One broken source among the host's own is no reason to stop.
    if (manager === "apt-get") await tryRun(manager, ["update"], { env });
    await run(manager, args, { env });
  });
}
