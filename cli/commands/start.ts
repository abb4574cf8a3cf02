import { LAB } from "../../common/command";
import { awaitUsable, setClocks } from "../../provider/health/cluster";
import { requireAll, startMachines } from "../../provider/health/power";
import { changingLab } from "../built";
import type { Invocation } from "../invocation";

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
