import { LAB } from "../../plan/command";
import { changingLab } from "../built";
import { confirm } from "../confirm";
import type { Invocation } from "../invocation";
import { stopMachines } from "../power";

const SHUTDOWN_SECONDS = 180;

export default function stop(invocation: Invocation): Promise<void> {
  return changingLab(invocation, async ({ machines }) => {
    if (invocation.force) await confirm(invocation, "What the nodes have not yet written to disk is lost.");
    await stopMachines(machines, invocation.force ? 0 : SHUTDOWN_SECONDS);
    console.log(`The lab is off. To go on: ${LAB} start --stack ${invocation.stack}`);
  });
}
