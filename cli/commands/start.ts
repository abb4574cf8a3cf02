import { labCommand } from "../../common/command";
import { awaitUsable } from "../../provider/health/cluster";
import { startMachines } from "../../provider/health/power";
import { changingLab, terminal } from "../built";
import type { Invocation } from "../invocation";

export default function start(invocation: Invocation): Promise<void> {
  return changingLab(invocation, async ({ state: { labs }, machines }) => {
    const began = Date.now();
    await startMachines(machines, terminal);
    if (!labs.some(({ login }) => login)) {
      return console.log(`The machines run, and the last up did not finish. Run: ${labCommand("up")}`);
    }
    await awaitUsable(labs, began, terminal);
    console.log("The cluster is healthy.");
  });
}
