import { LAB } from "../../plan/command";
import { changingLab } from "../built";
import { awaitUsable, setClocks } from "../health";
import type { Invocation } from "../invocation";
import { requireAll, startMachines } from "../power";

export default function start(invocation: Invocation): Promise<void> {
  const { stack } = invocation;
  return changingLab(invocation, async ({ state, machines }) => {
    requireAll(machines, stack);
    const began = Date.now();
    await startMachines(machines, 15);
    const vitals = await setClocks(machines);
    if (!state.login)
      return console.log(`The machines run, and the last up did not finish. Run: ${LAB} up --stack ${stack}`);
    await awaitUsable(state, stack, began, vitals);
    console.log("The cluster is healthy.");
  });
}
