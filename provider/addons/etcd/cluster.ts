/** The EtcdCluster and its pods. Its status stays healthy when the members have died, so the pods decide. */
import { CLUSTER, ETCD_NAMESPACE, type EtcdFacts, OPERATOR } from "../../../common/addons/etcd";
import { labCommand } from "../../../common/command";
import { LabError } from "../../../common/errors";
import { type KubeObject, pathOf } from "../../../common/kube-object";
import type { ApiAccess } from "../../../common/kubeconfig";
import { create, find, isReady, list, type Pod, remove, whyNotReady } from "../../kube/objects";

const { name: NAME } = CLUSTER.metadata;
const SEE_LOG = `See the log of the Deployment ${OPERATOR} in the namespace ${ETCD_NAMESPACE}.`;

interface EtcdCluster extends KubeObject {
  metadata: KubeObject["metadata"] & { uid: string };
  status?: { phase?: string; reason?: string; size?: number };
}

type OwnedPod = Pod & { metadata: { ownerReferences?: { uid: string }[] }; spec: { containers: { image: string }[] } };

/** Waiting does not help. */
export class Stuck extends LabError {}

/** Only a new EtcdCluster helps. */
export class Lost extends Stuck {
  constructor(readonly what: string) {
    super(`${what} To recreate the members, with no data: ${labCommand("up --refresh")}`);
  }
}

async function readCluster(api: ApiAccess): Promise<EtcdCluster> {
  const cluster = await find<EtcdCluster>(api, pathOf(CLUSTER));
  if (cluster) return cluster;
  throw new Stuck(
    `The EtcdCluster ${NAME} is missing from ${ETCD_NAMESPACE}. To make it again: ${labCommand("up --refresh")}`,
  );
}

async function livePods(api: ApiAccess, selector: string): Promise<OwnedPod[]> {
  const pods = await list<OwnedPod>(api, `/api/v1/namespaces/${ETCD_NAMESPACE}/pods?labelSelector=${selector}`);
  return pods.filter((pod) => !pod.metadata.deletionTimestamp && !/Succeeded|Failed/.test(pod.status?.phase ?? ""));
}

function requireReady(pods: Pod[]): void {
  const troubles = pods.filter((pod) => !isReady(pod)).map(whyNotReady);
  const worst = troubles.find(({ final }) => final) ?? troubles[0];
  if (!worst) return;
  const reason = worst.reason.replace(/ is Running$/, " is not ready");
  throw new (worst.final ? Stuck : LabError)(`${reason}. See the events of the namespace ${ETCD_NAMESPACE}.`);
}

export async function requireOperator(api: ApiAccess, { operatorImage }: EtcdFacts): Promise<void> {
  const pods = (await livePods(api, `app=${OPERATOR}`)).filter(
    ({ spec }) => spec.containers[0]?.image === operatorImage,
  );
  if (!pods.length)
    throw new LabError(`No pod runs ${operatorImage}. See the events of the namespace ${ETCD_NAMESPACE}.`);
  requireReady(pods);
}

/** The members' names, if all of them are ready pods. */
export async function readyMembers(api: ApiAccess, { size }: EtcdFacts): Promise<string[]> {
  const { metadata, status } = await readCluster(api);
  if (status?.phase === "Failed") throw new Lost(`The operator has given up on ${NAME}: ${status.reason}.`);
  const pods = (await livePods(api, `etcd_cluster=${NAME}`)).filter((pod) =>
    pod.metadata.ownerReferences?.some(({ uid }) => uid === metadata.uid),
  );
  // The smaller figure, so that a cluster that grows or shrinks is never taken for a dead one.
  const joined = Math.min(status?.size ?? 0, size);
  if (status?.phase === "Running" && pods.length <= joined / 2) {
    throw new Lost(
      `The members of ${NAME} are gone for good: ${pods.length} of ${joined} are left, which is no quorum. ` +
        "They do not outlive a restart of their VMs.",
    );
  }
  requireReady(pods);
  if (pods.length !== size) throw new LabError(`${NAME} has ${pods.length} of ${size} members. ${SEE_LOG}`);
  return pods.map((pod) => pod.metadata.name);
}

/** With the same labels, annotations and spec, so that Pulumi sees no drift. */
export async function recreate(api: ApiAccess): Promise<void> {
  const { metadata, spec } = await readCluster(api);
  const { labels, annotations } = metadata;
  await remove(api, pathOf(CLUSTER));
  // The operator would keep the old Service if it were still there, and the garbage collector would then take it.
  await remove(api, `/api/v1/namespaces/${ETCD_NAMESPACE}/services/${NAME}-client`);
  await create(api, { ...CLUSTER, metadata: { ...CLUSTER.metadata, labels, annotations }, spec });
}
