/** A process of its own that clears up after a pack, also after one that is killed. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import type { Vm } from "../../common/machine-inputs";
import { searchPath } from "../host/programs";

/** Runs work while all the VMs stand still. */
export type Pause = (work: () => Promise<void>) => Promise<void>;

/** When the work has ended in whatever way, these paths are gone and these running VMs run. */
export async function guarded<T>(
  paths: string[],
  vms: Pick<Vm, "uri" | "name">[],
  work: (pause: Pause) => Promise<T>,
): Promise<T> {
  const args = [join(__dirname, "guardian.sh"), ...paths, "--", ...vms.flatMap(({ uri, name }) => [uri, name])];
  // In a session of its own, neither Ctrl-C nor a signal to our process group reaches it.
  const guardian = spawn("bash", args, { detached: true, env: { ...process.env, PATH: searchPath(), LC_ALL: "C" } });
  const ended = once(guardian, "close");
  const answers = createInterface({ input: guardian.stdout })[Symbol.asyncIterator]();
  let said = "";
  guardian.stderr.on("data", (chunk: Buffer) => (said += chunk));
  const obeys = async (order: "suspend" | "resume"): Promise<boolean> => {
    guardian.stdin.write(`${order}\n`);
    return (await answers.next()).value === "0";
  };
  const pause: Pause = async (whilePaused) => {
    if (!(await obeys("suspend"))) throw new LabError(`Could not pause the lab: ${said.trim()}`);
    await whilePaused();
    if (!(await obeys("resume")))
      throw new LabError(`Could not resume the lab: ${said.trim()}\nRun: ${labCommand("start")}`);
  };
  try {
    return await work(pause);
  } finally {
    guardian.stdin.end();
    await ended;
  }
}
