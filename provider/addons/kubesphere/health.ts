/** The state of what the installer has made. */
import type { apps, core } from "@pulumi/kubernetes/types/output";
import { MONITORING, SYSTEM } from "../../../common/addons/kubesphere";
import { LabError } from "../../../common/errors";
import type { ApiAccess } from "../../../common/kubeconfig";
import { call } from "../../kube/api";
import { isReady, list, type Pod, whyNotReady } from "../../kube/objects";

const CORE = ["ks-account", "ks-apigateway", "ks-apiserver", "ks-console", "ks-controller-manager"];

/** The core Deployments have no probes, so only the console's answer shows that something serves. */
export async function requireHealthy(api: ApiAccess): Promise<void> {
  const found = await list<apps.v1.Deployment>(api, `/apis/apps/v1/namespaces/${SYSTEM}/deployments`);
  const down = CORE.filter((name) => !found.find(({ metadata }) => metadata.name === name)?.status?.availableReplicas);
  const advice = `See: kubectl -n ${SYSTEM} get pods`;
  if (down.length) throw new LabError(`KubeSphere has no available pod of ${down.join(", ")}. ${advice}`);
  const { statusCode } = (await call(api, `/api/v1/namespaces/${SYSTEM}/services/ks-console:80/proxy/`)).response;
  if (Number(statusCode) >= 400) throw new LabError(`KubeSphere's console answers ${statusCode}. ${advice}`);
}

async function listInBothNamespaces<T>(api: ApiAccess, query: string): Promise<T[]> {
  const lists = [SYSTEM, MONITORING].map((namespace) => list<T>(api, `/api/v1/namespaces/${namespace}/${query}`));
  return (await Promise.all(lists)).flat();
}

async function unready(api: ApiAccess): Promise<Pod[]> {
  const pods = await listInBothNamespaces<Pod>(api, "pods");
  return pods.filter((pod) => !isReady(pod) && !pod.metadata.deletionTimestamp);
}

/** Why some pod will never start. The installer would not notice. */
export async function stuckPod(api: ApiAccess): Promise<string | undefined> {
  return (await unready(api)).map(whyNotReady).find(({ final }) => final)?.reason;
}

/** The states and warnings of the pods that are still not ready. A warning that a pod has got over explains nothing. */
export async function podEvidence(api: ApiAccess): Promise<string> {
  const pods = await unready(api);
  const warnings = (await listInBothNamespaces<core.v1.Event>(api, "events?fieldSelector=type%3DWarning"))
    .filter(({ involvedObject }) => pods.some(({ metadata }) => metadata.uid === involvedObject.uid))
    .map(({ reason, message }) => `Warning ${reason} ${message}`);
  return [...pods.map((pod) => whyNotReady(pod).reason), ...warnings].join("\n");
}
