import { labCommand } from "../../common/command";
import { isOn, stopMachines } from "../../provider/health/power";
import { changingLab, terminal } from "../built";
import { confirm } from "../confirm";
import type { Invocation } from "../invocation";
import { lostAtStop, warnOfLosses } from "../losses";

const UNWRITTEN = "What the nodes have not yet written to disk is lost.";

export default function stop(invocation: Invocation): Promise<void> {
  return changingLab(invocation, async ({ state, machines }) => {
    const force = Boolean(invocation.force);
    if (machines.some(isOn)) warnOfLosses(lostAtStop(state));
    // In a script the flag itself is the consent.
    if (force) await confirm({ ...invocation, yes: invocation.yes || !process.stdin.isTTY }, UNWRITTEN);
    await stopMachines(machines, force, terminal);
    console.log(`The lab is off. To go on: ${labCommand("start")}`);
  });
}
