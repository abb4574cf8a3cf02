/** From machines that run to a cluster that works: clocks, certificates, nodes, system pods, core services and add-ons. */
import { say, warn } from "../../cli/invocation";
import type { Cluster, LabMachine, LabState } from "../../cli/state";
import { LAB } from "../../common/command";
import { LabError, messageOf } from "../../common/errors";
import { distributionNamed } from "../../components/distributions";
import { PROVERS } from "../addons";
import { whileProgressing, withProgress } from "../host/wait";
import { type ClusterNode, nodeIsReady } from "../kube/api";
import { findOutages } from "../kube/core-services";
import { isReady, list, type Pod } from "../kube/objects";
import { runScript } from "../ssh";
import { awaitCoreServices, diagnoseOutages } from "./core-services";
import { describeSkew, MOST_SKEW_SECONDS, setClock, type Vitals, vitalsOf } from "./machines";

/** Those of one Lab, by full name. A machine that does not answer has no entry. */
export type AllVitals = Map<string, Vitals>;

const WARN_DAYS = 30;

export async function readVitals(machines: LabMachine[], certificates: string[] = []): Promise<AllVitals> {
  const read = await Promise.all(machines.map(({ connection }) => vitalsOf(connection, certificates)));
  return new Map(machines.flatMap(({ fqdn }, index) => (read[index] ? [[fqdn, read[index]]] : [])));
}

/**
 * A guest's clock stands still while the guest is paused or its host sleeps.
 * Gives the vitals by each machine's name in libvirt, since two Labs may use the same host names.
 */
export async function setClocks(machines: LabMachine[]): Promise<Map<string, Vitals>> {
  const vitals = new Map<string, Vitals>();
  const set = async ({ name, node, connection }: LabMachine): Promise<void> => {
    const read = await vitalsOf(connection);
    if (!read) return;
    vitals.set(name, read);
    if (Math.abs(read.skewSeconds) <= MOST_SKEW_SECONDS) return;
    await setClock(connection, read.skewSeconds);
    say(`${node}: ${describeSkew(read.skewSeconds)}, and has been set.`);
  };
  await Promise.all(machines.map(set));
  return vitals;
}

/** What `status` warns of. `start` is the command that sets a clock. */
export function warningsOf({ skewSeconds, certificates }: Vitals, start: string, renewal: string): string[] {
  const clock = Math.abs(skewSeconds) > MOST_SKEW_SECONDS ? [`${describeSkew(skewSeconds)}. To set it: ${start}`] : [];
  const expiring = certificates.filter(({ expires }) => expires.getTime() - Date.now() < WARN_DAYS * 86_400_000);
  const when = (expires: Date): string =>
    `${expires.getTime() < Date.now() ? "expired" : "expires"} on ${expires.toISOString().slice(0, 10)}`;
  return [...clock, ...expiring.map(({ path, expires }) => `${path} ${when(expires)}. ${renewal}`)];
}

/**
 * What is not yet healthy. After a boot the API goes on telling what it knew before, so a node counts only under
 * its present boot id, and on a node that has booted since `began` a pod counts only with containers started since.
 */
export function unhealthy(
  fqdns: string[],
  nodes: ClusterNode[],
  pods: Pod[],
  vitals: AllVitals,
  began: number,
): string[] {
  const current = (fqdn: string): boolean => {
    const node = nodes.find(({ metadata }) => metadata.name === fqdn);
    const [reported, present] = [node?.status?.nodeInfo?.bootID, vitals.get(fqdn)?.bootId];
    return node !== undefined && nodeIsReady(node) && present !== undefined && (!reported || reported === present);
  };
  const works = (pod: Pod): boolean => {
    const fresh = (vitals.get(pod.spec?.nodeName ?? "")?.bootedAt ?? 0) >= began;
    const starts = (pod.status?.containerStatuses ?? []).map(({ state }) =>
      Date.parse(state?.running?.startedAt ?? ""),
    );
    return isReady(pod) && (!fresh || starts.every((at) => at >= began));
  };
  const needed = pods.filter(
    ({ metadata, spec, status }) =>
      fqdns.includes(spec?.nodeName ?? "") &&
      !metadata.deletionTimestamp &&
      !/Succeeded|Failed/.test(status?.phase ?? ""),
  );
  const unready = fqdns.filter((fqdn) => !current(fqdn));
  return unready.length
    ? unready
    : needed.filter((pod) => !works(pod)).map(({ metadata }) => `the pod ${metadata.name}`);
}

/**
 * Waits for the cluster until it has made no progress for `minutes`, and sets the clocks of the machines that are not
 * in `known`, which is from `setClocks`. `began` is a time before any of them was started.
 */
export async function awaitHealthy(
  { api, distribution, members }: Cluster,
  began: number,
  minutes: number,
  known?: Map<string, Vitals>,
): Promise<void> {
  const { namespaces, approve } = distributionNamed(distribution).cluster.upkeep;
  const [master, fqdns] = [members[0], members.map(({ fqdn }) => fqdn)];
  const vitals: AllVitals = new Map();
  const note = (byName: Map<string, Vitals> | undefined): void => {
    for (const { name, fqdn } of members) {
      const read = byName?.get(name);
      if (read) vitals.set(fqdn, read);
    }
  };
  note(known);
  let awaited = "the API";
  const check = async (): Promise<void> => {
    note(await setClocks(members.filter(({ fqdn }) => !vitals.has(fqdn))));
    awaited = "the API";
    const nodes = await list<ClusterNode>(api, "/api/v1/nodes");
    if (approve && master) {
      const approved = await runScript(master.connection, "approve the nodes' certificates", approve(fqdns));
      for (const node of approved.match(/\S+/g) ?? []) say(`Approved a new certificate for ${node}`);
    }
    const pods = await Promise.all(namespaces.map((name) => list<Pod>(api, `/api/v1/namespaces/${name}/pods`)));
    awaited = unhealthy(fqdns, nodes, pods.flat(), vitals, began).join(", ");
    if (awaited) throw new LabError(`Not ready: ${awaited}.`);
  };
  await withProgress(
    say,
    () => `Waiting for ${awaited}`,
    () => whileProgressing(minutes * 60, check),
  ).catch((error: unknown) => {
    throw new LabError(
      `The cluster is not healthy, and has come no nearer for ${minutes} minutes. ${messageOf(error)}`,
    );
  });
}

/** A warning for a cluster that has core services which its state does not name yet. */
export function uncheckedServices({ distribution, services }: Cluster, stackFlag: string): string | undefined {
  if (services || !distributionNamed(distribution).cluster.coreServices) return undefined;
  return `The router, the registry and the consoles are not checked until you have run: ${LAB} up ${stackFlag}`;
}

/** Waits for the router, the registry and the consoles. */
export async function awaitServices({ api, services = [] }: Cluster, stack: string): Promise<void> {
  await awaitCoreServices(api, services, say);
}

/** What `start` does once the machines of a finished lab run. It fails unless each cluster becomes usable. */
export async function awaitUsable(
  state: Pick<LabState, "clusters" | "proofs">,
  stack: string,
  began: number,
  vitals: Map<string, Vitals>,
): Promise<void> {
  for (const cluster of state.clusters) {
    await awaitHealthy(cluster, began, 10, vitals);
    await awaitServices(cluster, stack);
    const unchecked = uncheckedServices(cluster, `--stack ${stack}`);
    if (unchecked) warn(unchecked);
  }
  for (const { name, healthy, message } of await checkAddons(state)) if (!healthy) warn(`${name}: ${message}`);
}

/** Asks each core service once. The message of one that does not answer is its diagnosis. */
export async function checkServices({ api, services = [] }: Cluster): Promise<PartHealth[]> {
  const outages = await findOutages(api, services);
  const diagnoses = await diagnoseOutages(api, outages);
  return services.map((service) => {
    const diagnosis = diagnoses[outages.findIndex((outage) => outage.service === service)];
    const well = `The ${service.name} ${service.probe ? "answers" : "has a ready pod"}.`;
    return { name: service.name, healthy: diagnosis === undefined, message: diagnosis ?? well };
  });
}

/** How an add-on or a core service is doing. */
export interface PartHealth {
  name: string;
  healthy: boolean;
  message: string;
}

export function checkAddons({ proofs }: Pick<LabState, "proofs">): Promise<PartHealth[]> {
  return Promise.all(
    proofs.map(({ addon: name, api, facts }) =>
      PROVERS[name].check(api, facts).then(
        (message) => ({ name, healthy: true, message }),
        (error: unknown) => ({ name, healthy: false, message: messageOf(error) }),
      ),
    ),
  );
}
