/** Waits until a cluster whose VMs run is healthy: its clocks, certificates, nodes, system pods and core services. */
import { LabError, messageOf } from "../../common/errors";
import { LabRecord } from "../../common/lab-record";
import type { Cluster } from "../../common/resources";
import type { Reporter } from "../handler";
import { whileProgressing, withProgress } from "../host/wait";
import { type ClusterNode, nodeIsReady } from "../kube/api";
import { isReady, list, type Pod } from "../kube/objects";
import { runScript } from "../ssh";
import { awaitCoreServices } from "./core-services";
import { correctClock, type Vitals } from "./machines";
import { checkAddons, uncheckedServices } from "./status";

const QUIET_MINUTES = 10;

export interface HealthScope {
  /** A time before any of the VMs was started. */
  began: number;
  /** Which system pods must be ready. An `up` does not answer for pods on nodes that it has left alone. */
  pods: "all" | "on booted nodes";
}

/**
 * Names what is not yet healthy. `vitals` has each node that answers, by its full name. After a boot the API goes on
 * telling what it knew before. So a node counts only under its present boot id, and a pod on a node that has booted
 * counts only with containers that have started since.
 */
export function unhealthy(
  fqdns: string[],
  nodes: ClusterNode[],
  pods: Pod[],
  vitals: Map<string, Vitals>,
  scope: HealthScope,
): string[] {
  const isNodeReady = (fqdn: string): boolean => {
    const node = nodes.find(({ metadata }) => metadata.name === fqdn);
    const bootId = vitals.get(fqdn)?.bootId;
    if (!node || bootId === undefined) return false;
    return nodeIsReady(node) && (node.status?.nodeInfo?.bootID || bootId) === bootId;
  };
  const isAwaited = (pod: Pod): boolean => {
    const fqdn = pod.spec?.nodeName ?? "";
    const hasEnded = pod.metadata.deletionTimestamp || /Succeeded|Failed/.test(pod.status?.phase ?? "");
    if (hasEnded || !fqdns.includes(fqdn)) return false;
    const hasBooted = (vitals.get(fqdn)?.bootedAt ?? 0) >= scope.began;
    if (!hasBooted) return scope.pods === "all" && !isReady(pod);
    const starts = (pod.status?.containerStatuses ?? []).map(({ state }) =>
      Date.parse(state?.running?.startedAt ?? ""),
    );
    return !isReady(pod) || !starts.every((time) => time >= scope.began);
  };
  const unready = fqdns.filter((fqdn) => !isNodeReady(fqdn));
  if (unready.length) return unready;
  return pods.filter(isAwaited).map(({ metadata }) => `the pod ${metadata.name}`);
}

/**
 * Gives a function that names the nodes whose vitals may be out of date, since the API tells of a boot that is new and
 * is not theirs. The kubelet has a node restart when its kernel fails, which may happen in the middle of a wait.
 */
export function restartWatcher(vitals: Map<string, Vitals>): (nodes: ClusterNode[]) => string[] {
  const told = new Set<string>();
  return (nodes) =>
    nodes.flatMap(({ metadata: { name }, status }) => {
      const bootId = status?.nodeInfo?.bootID;
      if (!bootId || told.has(bootId)) return [];
      told.add(bootId);
      return bootId === vitals.get(name)?.bootId ? [] : name;
    });
}

/** It gives up when the cluster has made no progress for some minutes. */
export async function awaitHealthy(cluster: Cluster, scope: HealthScope, reporter: Reporter): Promise<void> {
  const { api, members, namespaces, approve, services = [] } = cluster;
  const fqdns = members.map(({ fqdn }) => fqdn);
  const vitals = new Map<string, Vitals>();
  const readVitals = async (member: Cluster["members"][number]): Promise<void> => {
    const read = vitals.get(member.fqdn) ?? (await correctClock(member, reporter));
    if (read) vitals.set(member.fqdn, read);
  };
  const restarted = restartWatcher(vitals);
  let awaited = "the API";
  const check = async (): Promise<void> => {
    await Promise.all(members.map(readVitals));
    const nodes = await list<ClusterNode>(api, "/api/v1/nodes");
    for (const fqdn of restarted(nodes)) vitals.delete(fqdn);
    if (approve && members[0]) {
      const approved = await runScript(members[0].connection, "approve the nodes' certificates", approve);
      for (const node of approved.match(/\S+/g) ?? []) reporter.tell(`Approved a new certificate for ${node}`);
    }
    const pods = await Promise.all(namespaces.map((name) => list<Pod>(api, `/api/v1/namespaces/${name}/pods`)));
    awaited = unhealthy(fqdns, nodes, pods.flat(), vitals, scope).join(", ");
    if (awaited) throw new LabError(`Not ready: ${awaited}.`);
  };
  await withProgress(
    reporter.progress,
    () => `Waiting for ${awaited}`,
    () => whileProgressing(QUIET_MINUTES * 60, check),
  ).catch((error: unknown) => {
    const verdict = `The cluster is not healthy, and has come no nearer for ${QUIET_MINUTES} minutes.`;
    throw new LabError(`${verdict} ${messageOf(error)}`);
  });
  await awaitCoreServices(api, services, reporter.progress);
}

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
