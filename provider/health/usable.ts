import type { LabRecord } from "../../common/lab-record";
import type { Reporter } from "../handler";
import { awaitHealthy } from "./cluster";
import { checkAddons, uncheckedServices } from "./status";

/**
 * For `lab start` and a restore, once the VMs run. It fails unless each cluster becomes healthy, and warns of add-ons
 * that are not. `began` is a time before any VM was started.
 */
export async function awaitUsable(labs: LabRecord[], began: number, reporter: Reporter): Promise<void> {
  for (const lab of labs) {
    if (!lab.cluster) continue;
    await awaitHealthy(lab.cluster, { began, pods: "all" }, reporter);
    for (const warning of uncheckedServices(lab.cluster)) reporter.warn(warning);
    for (const { name, healthy, message } of await checkAddons(lab)) if (!healthy) reporter.warn(`${name}: ${message}`);
  }
}
