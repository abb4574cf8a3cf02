import { LabError } from "../common/errors";
import { homePath } from "../common/paths";
import { shortName } from "../common/stack-name";
import { tryLock } from "../provider/host/lock";
import { type Invocation, stackFile } from "./invocation";
import { projectName } from "./project";

export function busy(stack: string, who: string, advice = ""): LabError {
  return new LabError(`${who} is changing the stack ${stack}. Wait for it to end${advice}. Nothing was changed.`);
}

/** Runs the work while no other `lab` on this host changes the stack. */
export async function withStackLock<T>(invocation: Invocation, work: () => Promise<T>, project?: string): Promise<T> {
  stackFile(invocation);
  const release = tryLock(homePath("locks/stacks", project ?? projectName(), shortName(invocation.stack)));
  if (!release) throw busy(invocation.stack, "Another run");
  return work().finally(release);
}
