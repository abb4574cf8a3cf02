import { installAdvice, installArguments, packageManager } from "../host/packages";
import { findProgram, run, tryRun } from "../host/run";
import { type Progress, withTicks } from "../host/wait";
import { LabError } from "../plan/errors";

export function isRoot(): boolean {
  return process.getuid?.() === 0;
}

/** As root, installs the packages of the missing programs. Anyone else is given the line to run. */
export async function ensurePrograms(programs: string[], progress: Progress): Promise<void> {
  const missing = [...new Set(programs)].filter((program) => !findProgram(program));
  if (!missing.length) return;
  const manager = packageManager();
  if (!isRoot() || !findProgram(manager)) {
    throw new LabError(`These programs are missing: ${missing.join(", ")}. ${installAdvice(missing, manager)}`);
  }
  const env = { DEBIAN_FRONTEND: "noninteractive" };
  await withTicks(
    progress,
    () => `Installing ${missing.join(", ")} (usually 1 to 2 minutes, once)`,
    async () => {
      // One broken source among the host's own is no reason to stop.
      if (manager === "apt-get") await tryRun(manager, ["update"], { env });
      await run(manager, installArguments(missing, manager), { env });
    },
  );
}
