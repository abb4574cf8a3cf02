import { LAB } from "../../common/command";
import { stopMachines } from "../../provider/health/power";
import { changingLab } from "../built";
import { confirm } from "../confirm";
import type { Invocation } from "../invocation";
import { lostAtStop, warnOfLosses } from "../losses";

const UNWRITTEN = "What the nodes have not yet written to disk is lost.";

export default function stop(invocation: Invocation): Promise<void> {
  return changingLab(invocation, async ({ state, machines }) => {
    const force = Boolean(invocation.force);
    if (machines.some(({ power }) => power === "running" || power === "paused")) warnOfLosses(lostAtStop(state));
    // In a script the flag itself is the consent.
    if (force) await confirm({ ...invocation, yes: invocation.yes || !process.stdin.isTTY }, UNWRITTEN);
    await stopMachines(machines, force);
    console.log(`The lab is off. To go on: ${LAB} start --stack ${invocation.stack}`);
  });
}
