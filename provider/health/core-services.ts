/** Waits until the router, the registry and the consoles answer, for `up` and for `start`. */
import type { CoreService } from "../../common/core-service";
import { LabError } from "../../common/errors";
import type { ApiAccess } from "../../common/kubeconfig";
import { describeOutage, explain, stateLines } from "../diagnose/outages";
import { type Progress, whileProgressing, withProgress } from "../host/wait";
import { evidenceFor, findOutages, type Outage } from "../kube/core-services";

/** As long as OKD itself gives a rollout. */
const QUIET_MINUTES = 10;

/** A state that waiting cannot cure still gets this share of that time, since the cluster is slow to notice a remedy. */
const SHARE_WHEN_HOPELESS = 1 / 20;

class StillWaiting extends LabError {}

/** Such as "the router, the registry and the web console". */
function namesOf(services: CoreService[]): string {
  return new Intl.ListFormat("en-GB").format(services.map(({ name }) => `the ${name}`));
}

/** The diagnosis of each outage, in their order. */
export function diagnoseOutages(api: ApiAccess, outages: Outage[]): Promise<string[]> {
  return Promise.all(outages.map(async (outage) => describeOutage(outage, outages, await evidenceFor(api, outage))));
}

/**
 * Progress is any state of the services and their pods that has not been seen before. The wait fails with a diagnosis
 * after `quietMinutes` without any, or much sooner when waiting is of no use.
 */
export async function awaitCoreServices(
  api: ApiAccess,
  services: CoreService[],
  progress: Progress,
  quietMinutes = QUIET_MINUTES,
): Promise<void> {
  let outages = await findOutages(api, services);
  if (!outages.length) return;
  const isHopeless = (): boolean => outages.some((outage) => explain(outage, outages).final);
  let lastHope = Date.now();
  const check = async (): Promise<void> => {
    outages = await findOutages(api, services);
    if (!isHopeless()) lastHope = Date.now();
    if (!outages.length || Date.now() - lastHope > quietMinutes * 60_000 * SHARE_WHEN_HOPELESS) return;
    throw new StillWaiting(outages.flatMap((outage) => [outage.service.name, ...stateLines(outage)]).join("\n"));
  };
  await withProgress(
    progress,
    () => `Waiting for ${namesOf(outages.map(({ service }) => service))}`,
    () => whileProgressing(quietMinutes * 60, check),
  ).catch((error: unknown) => {
    if (!(error instanceof StillWaiting)) throw error;
  });
  if (!outages.length) return;
  const verdict = isHopeless() ? "waiting will not help" : `has made no progress for ${quietMinutes} minutes`;
  throw new LabError(
    [
      `The cluster runs but is not usable, and ${verdict}.`,
      ...(await diagnoseOutages(api, outages)),
      "The machines stay as they are. Once that is mended, run the same command again.",
    ].join("\n"),
  );
}
