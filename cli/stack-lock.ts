import { tryLock } from "../host/lock";
import { homePath } from "../host/paths";
import { LabError } from "../plan/errors";
import { shortName } from "../plan/stack-name";
import { type Invocation, stackFile } from "./invocation";
import { projectName } from "./project";

export function busy(stack: string, who: string, advice = ""): LabError {
  return new LabError(`${who} is changing the stack ${stack}. Wait for it to end${advice}. Nothing was changed.`);
}

/** Runs the work while no other `lab` on this host changes the stack. */
export async function exclusively<T>(invocation: Invocation, work: () => Promise<T>, project?: string): Promise<T> {
  stackFile(invocation);
  const release = tryLock(homePath("locks/stacks", project ?? projectName(), shortName(invocation.stack)));
  if (!release) throw busy(invocation.stack, "Another run");
  return work().finally(release);
}
