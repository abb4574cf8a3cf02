/** Objects and pods, for the proofs that are no Kubernetes resource. */
import type { core } from "@pulumi/kubernetes/types/input";
import { LabError } from "../../common/errors";
import { kindPath, type KubeObject, pathOf } from "../../common/kube-object";
import type { ApiAccess } from "../../common/kubeconfig";
import { eventually, pause } from "../host/wait";
import { ApiError, type Caller, json, type Stored } from "./api";

export type Pod = Stored<core.v1.Pod>;

function hasStatus(error: unknown, ...statuses: (number | undefined)[]): boolean {
  return error instanceof ApiError && statuses.includes(error.status);
}

/** Repeats a request that a busy master has missed. If a repeated POST finds its object made, the first had arrived. */
async function request<T>(api: Caller, path: string, body?: object, method?: string): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      // A TLS handshake costs an emulated master more than most requests do.
      return await json<T>({ ...api, reuse: true }, path, body, method);
    } catch (error) {
      if (tries > 1 && body && !method && hasStatus(error, 409)) return body as T;
      if (tries === 6 || !hasStatus(error, undefined)) throw error;
      await pause(1);
    }
  }
}

/** Undefined for what does not exist. */
export function find<T>(api: ApiAccess, path: string): Promise<T | undefined> {
  return request<T>(api, path).catch((error: unknown) => {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  });
}

export async function list<T>(api: ApiAccess, path: string): Promise<T[]> {
  return (await request<{ items: T[] }>(api, path)).items;
}

export async function create(api: ApiAccess, object: KubeObject): Promise<void> {
  await request(api, kindPath(object), object);
}

/** A JSON merge patch. */
export async function patch(api: ApiAccess, path: string, change: object): Promise<void> {
  await request({ ...api, headers: { "Content-Type": "application/merge-patch+json" } }, path, change, "PATCH");
}

/** Ends when the object is gone. */
export async function remove(api: ApiAccess, path: string, query = ""): Promise<void> {
  // The object may be gone, or going.
  await request(api, path + query, undefined, "DELETE").catch((error: unknown) => {
    if (!hasStatus(error, 404, 409)) throw error;
  });
  await eventually(300, async () => {
    if (await find(api, path)) throw new LabError(`${path} is still there, 5 minutes after its deletion.`);
  });
}

export function isReady({ status, metadata }: Pod): boolean {
  const ready = status?.conditions?.some(({ type, status: is }) => type === "Ready" && is === "True");
  return !metadata.deletionTimestamp && ready === true;
}

/** What the first of a pod's waiting containers waits for. */
export function waitingFor({ status = {} }: Pod): { reason?: string; message?: string } {
  const containers = [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
  return containers.find(({ state }) => state?.waiting)?.state?.waiting ?? {};
}

/** Why a pod is not ready. The reason is `final` where waiting is known not to help. */
export function whyNotReady(pod: Pod): { reason: string; final: boolean } {
  const { metadata, status = {} } = pod;
  const { reason, message } = waitingFor(pod);
  const condition = status.conditions?.find((each) => each.type === "PodScheduled" && each.status === "False");
  const words = [reason ?? status.phase ?? "Pending", message ?? condition?.message].filter(Boolean).join(": ");
  return {
    reason: `The pod ${metadata.name} is ${words}`,
    final: /ImagePullBackOff|ImageName|NeverPull/.test(reason ?? ""),
  };
}

/** Asks for the pods with these labels until one fits. */
export async function awaitPod(
  api: ApiAccess,
  namespace: string,
  selector: string,
  fits: (pod: Pod) => boolean = isReady,
  limitSeconds = 420,
): Promise<Pod> {
  const path = `/api/v1/namespaces/${namespace}/pods?labelSelector=${encodeURIComponent(selector)}`;
  for (const deadline = Date.now() + limitSeconds * 1000; ; await pause(2)) {
    const pods = await eventually(60, () => list<Pod>(api, path));
    const found = pods.find(fits);
    if (found) return found;
    const pod = pods.find(({ metadata }) => !metadata.deletionTimestamp);
    const { reason, final } = pod ? whyNotReady(pod) : { reason: `No pod has the label ${selector}`, final: false };
    if (final || Date.now() >= deadline) throw new LabError(`${reason}. See the events of the namespace ${namespace}.`);
  }
}

/** Makes a pod with one container and the label `app=NAME`. `more` goes into its spec. */
export async function startPod(
  api: ApiAccess,
  namespace: string,
  name: string,
  container: object,
  more: object = {},
): Promise<void> {
  const spec = {
    restartPolicy: "Never",
    terminationGracePeriodSeconds: 1,
    tolerations: [{ operator: "Exists" }],
    containers: [{ name: "main", terminationMessagePolicy: "FallbackToLogsOnError", ...container }],
    ...more,
  };
  const pod = { apiVersion: "v1", kind: "Pod", metadata: { name, namespace, labels: { app: name } }, spec };
  // A new namespace refuses pods until it has its account.
  await eventually(90, async () => (await find(api, pathOf(pod))) ?? create(api, pod));
}

/** Runs such a pod to its end. If it fails, the last line of its output is the error. */
export async function runPod(...pod: Parameters<typeof startPod>): Promise<void> {
  const [api, namespace, name] = pod;
  await startPod(...pod);
  const { status } = await awaitPod(api, namespace, `app=${name}`, (pod) =>
    /Succeeded|Failed/.test(pod.status?.phase ?? ""),
  );
  const said = status?.containerStatuses?.[0]?.state?.terminated?.message?.trim().split("\n").at(-1);
  if (status?.phase === "Failed") throw new LabError(said || `The pod ${name} has failed.`);
}
