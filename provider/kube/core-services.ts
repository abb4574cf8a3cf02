/** Asks the router, the registry and the consoles, and reads from the API why one does not answer. */
import type { CoreService, Probe } from "../../common/core-service";
import { LabError, messageOf } from "../../common/errors";
import type { ApiAccess } from "../../common/kubeconfig";
import { find } from "./objects";
import { probe } from "./probe";
import { lastLogLines, latestWarnings, readWorkload, type WorkloadState } from "./workloads";

/** A service that does not answer. */
export interface Outage {
  service: CoreService;
  /** What happened when the service was asked, as a clause. */
  symptom: string;
  /** The state of its workload, or why there is none to tell. */
  state: WorkloadState | "no-workload" | "no-route" | "no-api";
}

interface Route {
  spec: { host: string; tls?: object };
}

/** The Route itself is asked for the host, since several inventory variables can change it. */
async function urlOf(api: ApiAccess, { workload }: CoreService, { target }: Probe): Promise<string | undefined> {
  if ("url" in target) return target.url;
  const path = `/apis/route.openshift.io/v1/namespaces/${workload.namespace}/routes/${workload.name}`;
  const route = await find<Route>(api, path);
  return route && `${route.spec.tls ? "https" : "http"}://${route.spec.host}${target.routePath}`;
}

/** Undefined if the URL answers as it should. */
async function symptomAt(url: string, { address, anyStatus }: Probe, api: ApiAccess): Promise<string | undefined> {
  const outcome = await probe(url, address, api.tunnel).then(
    ({ status }) => (anyStatus || status < 400 ? undefined : `gives the status ${status}`),
    (error: unknown) => `gives no answer (${messageOf(error)})`,
  );
  return outcome && `${url} at ${address} ${outcome}`;
}

async function outageOf(api: ApiAccess, service: CoreService): Promise<Outage | undefined> {
  const readState = async (): Promise<Outage["state"]> => (await readWorkload(api, service.workload)) ?? "no-workload";
  if (!service.probe) {
    const state = await readState();
    const isUp = typeof state === "object" && state.pods.some(({ ready, isDeployer }) => ready && !isDeployer);
    return isUp ? undefined : { service, symptom: "it has no ready pod", state };
  }
  const url = await urlOf(api, service, service.probe);
  if (!url) {
    const state = await readState();
    return { service, symptom: "it has no Route", state: state === "no-workload" ? state : "no-route" };
  }
  const symptom = await symptomAt(url, service.probe, api);
  return symptom === undefined ? undefined : { service, symptom, state: await readState() };
}

/** Asks each service once. */
export async function findOutages(api: ApiAccess, services: CoreService[]): Promise<Outage[]> {
  const outages = services.map((service) =>
    outageOf(api, service).catch((error: unknown): Outage => {
      if (!(error instanceof LabError)) throw error;
      return { service, symptom: `the API cannot be asked about it (${error.message})`, state: "no-api" };
    }),
  );
  return (await Promise.all(outages)).filter((outage) => outage !== undefined);
}

/** Warnings and log lines that may show the cause. What cannot be read is left out, since the outage matters more. */
export async function evidenceFor(api: ApiAccess, { service: { workload }, state }: Outage): Promise<string[]> {
  if (typeof state === "string") return [];
  const crashed = state.pods.find((pod) => pod.crashed);
  const read = await Promise.allSettled([
    latestWarnings(api, workload),
    crashed ? lastLogLines(api, workload.namespace, crashed.name) : [],
  ]);
  return read.flatMap((each) => (each.status === "fulfilled" ? each.value : []));
}
