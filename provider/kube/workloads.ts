/** Reads how a Deployment or an OpenShift DeploymentConfig is doing: its pods, their warnings and their logs. */
import type { apps, core } from "@pulumi/kubernetes/types/input";
import type { CoreService } from "../../common/core-service";
import { pathOf } from "../../common/kube-object";
import type { ApiAccess } from "../../common/kubeconfig";
import { call, type Stored } from "./api";
import { find, isReady, list, type Pod, waitingFor, whyNotReady } from "./objects";

type Workload = CoreService["workload"];

export interface PodState {
  name: string;
  /** A DeploymentConfig's pods are rolled out by one more pod, its deployer. */
  isDeployer: boolean;
  ready: boolean;
  /** Whether a container has ended with an error, or keeps doing so. */
  crashed: boolean;
  /** Whether it waits for an image that waiting will not bring. */
  lacksImage: boolean;
  /** A sentence without its full stop. */
  description: string;
}

export interface WorkloadState {
  wanted: number;
  /** The message of a rollout that its controller has given up. */
  failedRollout?: string;
  pods: PodState[];
}

/** A DeploymentConfig differs from a Deployment in `latestVersion`, and in that its selector is the labels themselves. */
type Deployment = Stored<apps.v1.Deployment> & { status?: { latestVersion?: number } };

const API_VERSIONS = { Deployment: "apps/v1", DeploymentConfig: "apps.openshift.io/v1" };
const MOST_LINES = 3;

function stateOf(pod: Pod, isDeployer: boolean): PodState {
  const { reason, final } = whyNotReady(pod);
  const containers = pod.status?.containerStatuses ?? [];
  const ends = containers.map(({ state, lastState }) => state?.terminated ?? lastState?.terminated);
  const failure = ends.find((end) => end && end.exitCode !== 0);
  const ready = isReady(pod);
  const readiness = `The pod ${pod.metadata.name} is Running and ${ready ? "ready" : "not ready"}`;
  const runs = pod.status?.phase === "Running" && !waitingFor(pod).reason;
  const lastEnd = failure && !ready ? ` (exit status ${failure.exitCode}, reason: ${failure.reason})` : "";
  const looping = containers.some(({ state }) => state?.waiting?.reason === "CrashLoopBackOff");
  return {
    name: pod.metadata.name,
    isDeployer,
    ready,
    crashed: looping || pod.status?.phase === "Failed",
    lacksImage: final,
    description: (runs && !isDeployer ? readiness : reason.replace(/\.$/, "")) + lastEnd,
  };
}

async function podsWith(api: ApiAccess, namespace: string, labels: object): Promise<Pod[]> {
  const selector = Object.entries(labels).map((pair) => pair.join("="));
  const query = `labelSelector=${encodeURIComponent(selector.join(","))}`;
  const pods = await list<Pod>(api, `/api/v1/namespaces/${namespace}/pods?${query}`);
  return pods.filter(({ metadata, status }) => !metadata.deletionTimestamp && status?.phase !== "Succeeded");
}

/** Undefined if the cluster has no such object. */
export async function readWorkload(api: ApiAccess, workload: Workload): Promise<WorkloadState | undefined> {
  const { kind, namespace, name } = workload;
  const stored = await find<Deployment>(api, pathOf({ apiVersion: API_VERSIONS[kind], kind, metadata: workload }));
  if (!stored) return undefined;
  const { spec, status = {} } = stored;
  const deployerLabel = { "openshift.io/deployer-pod-for.name": `${name}-${status.latestVersion}` };
  const own = await podsWith(api, namespace, spec?.selector?.matchLabels ?? spec?.selector ?? {});
  const deployers = kind === "DeploymentConfig" ? await podsWith(api, namespace, deployerLabel) : [];
  return {
    wanted: spec?.replicas ?? 1,
    failedRollout: status.conditions?.find((each) => each.type === "Progressing" && each.status === "False")?.message,
    pods: [...own.map((pod) => stateOf(pod, false)), ...deployers.map((pod) => stateOf(pod, true))],
  };
}

/** The latest warnings about a workload and what it has made, whose names all begin with its own. */
export async function latestWarnings(api: ApiAccess, { namespace, name }: Workload): Promise<string[]> {
  const query = `fieldSelector=${encodeURIComponent("type=Warning")}`;
  const lines = (await list<Stored<core.v1.Event>>(api, `/api/v1/namespaces/${namespace}/events?${query}`))
    .filter(({ involvedObject }) => `${involvedObject.name}-`.startsWith(`${name}-`))
    .sort((a, b) => (a.lastTimestamp ?? "").localeCompare(b.lastTimestamp ?? ""))
    .map(({ involvedObject, reason, message }) => `Warning for ${involvedObject.name}: ${reason}: ${message}`);
  return [...new Set(lines)].slice(-MOST_LINES);
}

/** The end of a pod's log, if its node gives it. */
export async function lastLogLines(api: ApiAccess, namespace: string, pod: string): Promise<string[]> {
  const { response, said } = await call(api, `/api/v1/namespaces/${namespace}/pods/${pod}/log?tailLines=${MOST_LINES}`);
  const lines = response.statusCode === 200 ? said.split("\n").filter(Boolean) : [];
  return lines.map((line) => `Log of ${pod}: ${line}`);
}
