import type { core } from "@pulumi/kubernetes/types/output";
import {
  INSTALLER,
  INSTALLER_APP,
  type KubeSphereFacts,
  RELEASE,
  SYSTEM,
  TILLER_NAMESPACE,
} from "../../../common/addons/kubesphere";
import { labCommand } from "../../../common/command";
import { LabError, messageOf } from "../../../common/errors";
import type { ApiAccess } from "../../../common/kubeconfig";
import { redact } from "../../../common/redact";
import { diagnose } from "../../diagnose";
import { describeCause } from "../../diagnose/describe";
import { eventually, pause, type Progress } from "../../host/wait";
import { call } from "../../kube/api";
import { awaitPod, isReady, patch, type Pod, remove } from "../../kube/objects";
import type { Prover } from "../prover";
import { podEvidence, requireHealthy, stuckPod } from "./health";
import { history, neverDeployed, purge } from "./helm";
import { type InstallerState, readLog } from "./log";
import { removeInstalled } from "./removal";

/** The annotation on an installer pod whose failure the user has been told of, and may have mended since. */
const REPORTED = "okd-lab/failure-reported";

function podPath({ metadata }: Pod): string {
  return `/api/v1/namespaces/${SYSTEM}/pods/${metadata.name}`;
}

async function installerPod(api: ApiAccess, { image }: KubeSphereFacts): Promise<core.v1.Pod> {
  // After a change of the images' source, the earlier pod is still there for a moment.
  const fits = (pod: Pod): boolean => isReady(pod) && (pod as core.v1.Pod).spec.containers[0]?.image === image;
  return (await awaitPod(api, SYSTEM, `app=${INSTALLER_APP}`, fits)) as core.v1.Pod;
}

async function readInstallerLog(api: ApiAccess, facts: KubeSphereFacts): Promise<InstallerState> {
  const pod = await installerPod(api, facts);
  const { response, said } = await call(api, `${podPath(pod)}/log?container=installer`);
  if (response.statusCode === 200) return readLog(said);
  throw new LabError(
    `Cannot read the log of ${pod.metadata.name} in ${SYSTEM}. Check that its node is Ready: ${said.slice(0, 300)}`,
  );
}

/** Follows one run of the installer until KubeSphere works, or until there is a failure. */
async function follow(api: ApiAccess, facts: KubeSphereFacts, progress: Progress): Promise<InstallerState> {
  await installerPod(api, facts);
  for (let last = "", since = Date.now(); ; await pause(2)) {
    const reading = await eventually(60, () => readInstallerLog(api, facts));
    if (reading.failure) return reading;
    const stuck = await eventually(60, () => stuckPod(api));
    if (stuck) return { ...reading, text: "", failure: `  ${stuck}` };
    const step = reading.done ? "waiting for its pods and console" : reading.step;
    if (step !== last) {
      last = step;
      since = Date.now();
      progress(step);
    }
    const waiting = reading.done
      ? await requireHealthy(api).then(() => undefined, messageOf)
      : `The installer has not got past "${step}".`;
    if (!waiting) return reading;
    if (Date.now() - since >= facts.patienceSeconds * 1000)
      return { ...reading, text: "", failure: `  Time ran out. ${waiting}` };
  }
}

/** A new pod runs the installer from its start. */
async function restart(api: ApiAccess, facts: KubeSphereFacts, progress: Progress): Promise<void> {
  const revisions = await history(api);
  if (revisions.length && neverDeployed(revisions)) {
    progress(`Purging the Helm release ${RELEASE}, which was never deployed`);
    await purge(api, facts.image);
  }
  await remove(api, podPath(await installerPod(api, facts)));
}

/** Why the release that is in the way must stay, if it must. */
async function reasonToKeep(api: ApiAccess): Promise<string | undefined> {
  const revisions = await history(api);
  if (neverDeployed(revisions)) return undefined;
  const states = revisions.map(({ version, status }) => `revision ${version} is ${status}`).join(", ");
  return (
    `The Helm release ${RELEASE} may once have been deployed (${states}), so it was not purged. If you can do ` +
    `without it: kubectl -n ${SYSTEM} exec deploy/${INSTALLER} -- helm delete --purge ${RELEASE}`
  );
}

function successLine({ console }: KubeSphereFacts): string {
  return `KubeSphere's core is available, and its console answers: ${console}`;
}

async function check(api: ApiAccess, facts: KubeSphereFacts): Promise<string> {
  await requireHealthy(api);
  return successLine(facts);
}

async function bringUp(api: ApiAccess, facts: KubeSphereFacts, progress: Progress): Promise<string> {
  progress("Waiting for Tiller and KubeSphere's installer");
  await awaitPod(api, TILLER_NAMESPACE, "app=helm,name=tiller");
  if ((await installerPod(api, facts)).metadata.annotations?.[REPORTED]) await restart(api, facts, progress);
  for (let attempt = 1; ; attempt++) {
    const count = `attempt ${attempt} of ${facts.attempts}`;
    const { failure, text } = await follow(api, facts, (step) => progress(`KubeSphere, ${count}: ${step}`));
    if (!failure) return successLine(facts);
    const diagnosis = diagnose(text, await podEvidence(api));
    const stale = diagnosis.cause === "helm-release-failed";
    const kept = stale ? await reasonToKeep(api) : undefined;
    const mayRetry = stale ? !kept : diagnosis.retry;
    if (attempt >= facts.attempts || !mayRetry) {
      await patch(api, podPath(await installerPod(api, facts)), { metadata: { annotations: { [REPORTED]: "true" } } });
      const message = [
        `KubeSphere's install failed in ${count}.`,
        failure,
        describeCause({ ...diagnosis, ...(kept && { remedy: kept }) }),
        `The whole log: kubectl -n ${SYSTEM} logs deploy/${INSTALLER}`,
        `The next ${labCommand("up")} starts the installer again.`,
      ];
      throw new LabError(redact(message.join("\n")));
    }
    progress(`KubeSphere's ${count} failed. Cause: ${diagnosis.cause}`);
    await restart(api, facts, progress);
  }
}

export const prover: Prover<KubeSphereFacts> = {
  check,
  prove: check,
  bringUp,
  release: (api, _facts, progress) => removeInstalled(api, progress),
};
