import { LAB } from "../../plan/command";
import { changingLab } from "../built";
import { awaitHealthy, checkAddons, setClocks } from "../health";
import { type Invocation, say } from "../invocation";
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
    for (const cluster of state.clusters) await awaitHealthy(cluster, began, 10, vitals);
    for (const { name, healthy, message } of await checkAddons(state))
      if (!healthy) say(`warning: ${name}: ${message}`);
    console.log("The cluster is healthy.");
  });
}
