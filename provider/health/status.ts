/** One look at a lab, which changes nothing and waits for nothing. */
import { labCommand } from "../../common/command";
import { messageOf } from "../../common/errors";
import type { LabMachine, LabRecord, RecordedCluster } from "../../common/lab-record";
import type { Cluster } from "../../common/resources";
import { PROVERS } from "../addons";
import { ApiError, clusterNodes } from "../kube/api";
import { findOutages } from "../kube/core-services";
import { diagnoseOutages } from "./core-services";
import { describeSkew, isSkewed, type Vitals, vitalsOf } from "./machines";
import { powerOf, type PowerState } from "./power";

const WARN_DAYS = 30;

/** How an add-on or a core service is doing. */
export interface PartHealth {
  name: string;
  healthy: boolean;
  message: string;
}

export interface Status {
  nodes: { name: string; power: PowerState | "unknown"; ready: boolean }[];
  /** How the API is doing, in a few words. */
  api: string;
  services: PartHealth[];
  addons: PartHealth[];
  warnings: string[];
  /** The command to run next. A healthy lab has none. */
  next?: string;
}

/** A wrong clock, and each certificate that is about to expire. */
export function warningsOf(vitals: Vitals, renewal: string): string[] {
  const warnings = isSkewed(vitals) ? [`${describeSkew(vitals.skewSeconds)}. To set it: ${labCommand("start")}`] : [];
  for (const { path, expires } of vitals.certificates) {
    const daysLeft = (expires.getTime() - Date.now()) / 86_400_000;
    const date = expires.toISOString().slice(0, 10);
    if (daysLeft < WARN_DAYS) warnings.push(`${path} ${daysLeft < 0 ? "expired" : "expires"} on ${date}. ${renewal}`);
  }
  return warnings;
}

export function uncheckedServices({ servicesUnknown }: RecordedCluster): string[] {
  if (!servicesUnknown) return [];
  return [`The router, the registry and the consoles are not checked until you have run: ${labCommand("up")}`];
}

/** Asks each core service once. The message of one that does not answer is its diagnosis. */
export async function checkServices({ api, services = [] }: Pick<Cluster, "api" | "services">): Promise<PartHealth[]> {
  const outages = await findOutages(api, services);
  const diagnoses = await diagnoseOutages(api, outages);
  return services.map((service) => {
    const diagnosis = diagnoses[outages.findIndex((outage) => outage.service === service)];
    const well = `The ${service.name} ${service.probe ? "answers" : "has a ready pod"}.`;
    return { name: service.name, healthy: diagnosis === undefined, message: diagnosis ?? well };
  });
}

export function checkAddons({ proofs }: LabRecord): Promise<PartHealth[]> {
  return Promise.all(
    proofs.map(({ addon: name, api, facts }) =>
      PROVERS[name].check(api, facts).then(
        (message) => ({ name, healthy: true, message }),
        (error: unknown) => ({ name, healthy: false, message: messageOf(error) }),
      ),
    ),
  );
}

interface SeenMachine extends LabMachine {
  power: PowerState | "unknown";
  vitals?: Vitals;
  warnings: string[];
}

async function lookAtMachine(machine: LabMachine, cluster?: RecordedCluster): Promise<SeenMachine> {
  try {
    const power = await powerOf(machine);
    const vitals = power === "running" ? await vitalsOf(machine.connection, cluster?.certificates) : undefined;
    const warnings = vitals ? warningsOf(vitals, cluster?.renewal ?? "") : [];
    return { ...machine, power, vitals, warnings: warnings.map((text) => `${machine.node}: ${text}`) };
  } catch (error) {
    return { ...machine, power: "unknown", warnings: messageOf(error).split("\n").slice(0, 1) };
  }
}

/** Why a lab has no API that its admin can use. `running` is the command that is changing the stack now, if one is. */
export function whyNoApi(running?: string): string {
  if (running === "destroy") return "none, as a destroy is running";
  return `not there yet, as ${running === "up" ? "an up is running" : "the last up did not finish"}`;
}

/** What the admin user learns from the API. `ready` has each of the cluster's nodes, if the API answers. */
async function askApi(
  { login }: LabRecord,
  machines: SeenMachine[],
  running?: string,
): Promise<{ said: string; ready?: Map<string, boolean>; forbidden?: boolean }> {
  if (!login) return { said: whyNoApi(running) };
  if (!machines.some(({ power }) => power === "running" || power === "unknown")) return { said: "off" };
  try {
    return { said: `${login.api.server} answers`, ready: await clusterNodes(login.api) };
  } catch (error) {
    return { said: messageOf(error), forbidden: error instanceof ApiError && error.status === 403 };
  }
}

async function statusOfLab(lab: LabRecord, running?: string): Promise<Status> {
  const { login, cluster } = lab;
  const machines = await Promise.all(lab.machines.map((machine) => lookAtMachine(machine, cluster)));
  const { said, ready, forbidden } = await askApi(lab, machines, running);
  const nodes = machines.map(({ node, fqdn, role, power, vitals }) => {
    const works = role === "lb" ? ready && vitals : ready?.get(fqdn);
    return { name: node, power, ready: power === "running" && Boolean(works) };
  });
  const [addons, services] =
    ready && cluster ? await Promise.all([checkAddons(lab), checkServices(cluster)]) : [[], []];
  const warnings = machines.flatMap((machine) => machine.warnings);
  if (ready && cluster) warnings.push(...uncheckedServices(cluster));

  const nextCommand = (): string | undefined => {
    const refresh = labCommand("up --refresh");
    if (machines.some(({ power }) => power === "gone")) return refresh;
    if (machines.some(({ power }) => power !== "running")) return labCommand("start");
    if (!login) return labCommand("up");
    const hasLostNode = ready && machines.some(({ fqdn, role }) => role !== "lb" && !ready.has(fqdn));
    const hasLostNetwork = !ready && !machines.some(({ vitals }) => vitals);
    if (hasLostNode || hasLostNetwork || forbidden) return refresh;
    const unready = nodes.find((node) => !node.ready);
    if (unready) return `${labCommand("ssh")} ${unready.name}   # unless it has only just started`;
    if (services.some(({ healthy }) => !healthy)) {
      return `${labCommand("start")}   # after the remedy above, or to wait for what is starting`;
    }
    return addons.some(({ healthy }) => !healthy) ? refresh : undefined;
  };
  return { nodes, api: said, services, addons, warnings, next: nextCommand() };
}

/** Each Lab is asked by itself. With several, a node goes by its name in libvirt, since host names may repeat. */
export async function statusOf(labs: LabRecord[], running?: string): Promise<Status> {
  const named = (machine: LabMachine): LabMachine => (labs.length > 1 ? { ...machine, node: machine.name } : machine);
  const all = await Promise.all(labs.map((lab) => statusOfLab({ ...lab, machines: lab.machines.map(named) }, running)));
  return {
    nodes: all.flatMap(({ nodes }) => nodes),
    api: all.map(({ api }) => api).join("; "),
    services: all.flatMap(({ services }) => services),
    addons: all.flatMap(({ addons }) => addons),
    warnings: [...new Set(all.flatMap(({ warnings }) => warnings))],
    next: all.find(({ next }) => next)?.next,
  };
}
