/** The EtcdCluster and its pods. Its status stays healthy when the members have died, so the pods decide. */
import type { core } from "@pulumi/kubernetes/types/output";
import { CLUSTER, ETCD_NAMESPACE, type EtcdFacts, OPERATOR } from "../../../common/addons/etcd";
import { labCommand } from "../../../common/command";
import { LabError } from "../../../common/errors";
import { type KubeObject, pathOf } from "../../../common/kube-object";
import type { ApiAccess } from "../../../common/kubeconfig";
import { create, find, isReady, list, type Pod, remove, whyNotReady } from "../../kube/objects";

const { name: NAME } = CLUSTER.metadata;
const SEE_EVENTS = `See the events of the namespace ${ETCD_NAMESPACE}.`;
const SEE_LOG = `See the log of the Deployment ${OPERATOR} in the namespace ${ETCD_NAMESPACE}.`;

interface EtcdCluster extends KubeObject {
  metadata: KubeObject["metadata"] & { uid: string };
  status?: { phase?: string; reason?: string; size?: number };
}

/** What is wrong with etcd, and what the user can do if waiting does not cure it. */
export class NotHealthy extends LabError {
  constructor(
    readonly what: string,
    advice: string,
    readonly curedBy: "waiting" | "recreating" | "the user" = "waiting",
  ) {
    super(`${what}. ${advice}`);
  }
}

function membersLost(what: string): NotHealthy {
  return new NotHealthy(what, `To recreate the members, with no data: ${labCommand("up --refresh")}`, "recreating");
}

async function readCluster(api: ApiAccess): Promise<EtcdCluster> {
  const cluster = await find<EtcdCluster>(api, pathOf(CLUSTER));
  if (cluster) return cluster;
  const advice = `To make it again: ${labCommand("up --refresh")}`;
  throw new NotHealthy(`The EtcdCluster ${NAME} is missing from ${ETCD_NAMESPACE}`, advice, "the user");
}

async function livePods(api: ApiAccess, selector: string): Promise<core.v1.Pod[]> {
  const pods = await list<core.v1.Pod>(api, `/api/v1/namespaces/${ETCD_NAMESPACE}/pods?labelSelector=${selector}`);
  return pods.filter((pod) => !pod.metadata.deletionTimestamp && !/Succeeded|Failed/.test(pod.status?.phase ?? ""));
}

function requireReady(pods: Pod[]): void {
  const unready = pods.filter((pod) => !isReady(pod));
  const pod = unready.find((each) => whyNotReady(each).final) ?? unready[0];
  if (!pod) return;
  const { reason, final } = whyNotReady(pod);
  const runs = pod.status?.phase === "Running" && !pod.status.containerStatuses?.some(({ state }) => state?.waiting);
  const what = runs ? `The pod ${pod.metadata.name} is not ready` : reason;
  throw new NotHealthy(what, SEE_EVENTS, final ? "the user" : "waiting");
}

export async function requireOperator(api: ApiAccess, { operatorImage }: EtcdFacts): Promise<void> {
  const all = await livePods(api, `app=${OPERATOR}`);
  const pods = all.filter(({ spec }) => spec.containers[0]?.image === operatorImage);
  if (!pods.length) throw new NotHealthy(`No pod runs ${operatorImage}`, SEE_EVENTS);
  requireReady(pods);
}

/** The members' names, if all of them are ready pods. */
export async function readyMembers(api: ApiAccess, { size }: EtcdFacts): Promise<string[]> {
  const { metadata, status } = await readCluster(api);
  if (status?.phase === "Failed") throw membersLost(`The operator has given up on ${NAME}: ${status.reason}`);
  const pods = (await livePods(api, `etcd_cluster=${NAME}`)).filter((pod) =>
    pod.metadata.ownerReferences?.some(({ uid }) => uid === metadata.uid),
  );
  // The smaller figure, so that a cluster that grows or shrinks is never taken for a dead one.
  const joined = Math.min(status?.size ?? 0, size);
  if (status?.phase === "Running" && pods.length <= joined / 2) {
    throw membersLost(
      `The members of ${NAME} are gone for good: ${pods.length} of ${joined} are left, which is no quorum. ` +
        "They do not outlive a restart of their VMs",
    );
  }
  requireReady(pods);
  if (pods.length !== size) throw new NotHealthy(`${NAME} has ${pods.length} of ${size} members`, SEE_LOG);
  return pods.map((pod) => pod.metadata.name);
}

/** Makes the EtcdCluster again with the same labels, annotations and spec, so that Pulumi sees no drift. */
export async function recreate(api: ApiAccess): Promise<void> {
  const { metadata, spec } = await readCluster(api);
  const { labels, annotations } = metadata;
  await remove(api, pathOf(CLUSTER));
  // The operator would keep the old Service if it were still there, and the garbage collector would then take it.
  await remove(api, `/api/v1/namespaces/${ETCD_NAMESPACE}/services/${NAME}-client`);
  await create(api, { ...CLUSTER, metadata: { ...CLUSTER.metadata, labels, annotations }, spec });
}
