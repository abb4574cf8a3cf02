import { labCommand } from "../common/command";
import { LabError } from "../common/errors";
import type { Reporter } from "../provider/handler";
import { type Powered, readPower } from "../provider/health/power";
import { type Invocation, requireStackFile, say, warn } from "./invocation";
import { Pulumi } from "./pulumi";
import { clearDeadLocks } from "./setup/file-backend";
import { startPrivateIfUsed } from "./setup/hypervisor";
import { withStackLock } from "./stack-lock";
import type { LabState } from "./state";

export const terminal: Reporter = { progress: say, tell: say, warn };

export interface Built {
  pulumi: Pulumi;
  state: LabState;
  machines: Powered[];
}

/** A lab that has machines, all of whose hypervisors answer. It needs only the state, and no stack file. */
export async function openLab(invocation: Invocation): Promise<Built> {
  const { pulumi, state } = await Pulumi.open(invocation);
  if (!state) requireStackFile(invocation);
  if (!pulumi || !state?.machines.length) {
    throw new LabError(`The stack ${invocation.stack} has no machines. Run: ${labCommand("up")}`);
  }
  await startPrivateIfUsed(state.uris);
  return { pulumi, state, machines: await readPower(state.machines) };
}

/** Runs the work while neither another `lab` nor a plain `pulumi` changes the stack. */
export function changingLab(invocation: Invocation, work: (lab: Built) => Promise<void>): Promise<void> {
  return withStackLock(invocation, async () => {
    const lab = await openLab(invocation);
    await clearDeadLocks(await lab.pulumi.backend(), invocation.stack);
    await work(lab);
  });
}
