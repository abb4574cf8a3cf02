/** Why the router, the registry or a console does not answer, and what to do about it. */
import { labCommand } from "../../common/command";
import type { CoreService } from "../../common/core-service";
import { redact } from "../../common/redact";
import type { Outage } from "../kube/core-services";
import type { WorkloadState } from "../kube/workloads";
import { diagnose } from ".";
import { type CauseId, CAUSES } from "./causes";
import { labelled } from "./describe";
import { type Reader, writeRemedy } from "./remedy";

interface Explanation {
  cause: string;
  remedy: string;
  /** Whether waiting is of no use. */
  final: boolean;
  /** Whether the pods' messages may show a deeper cause. */
  askEvidence?: boolean;
}

const LONGEST_LINE = 400;
/** Only OKD has these services. */
const READER: Reader = { distribution: "okd", hasLab: true, command: labCommand };

/** The client, for the workload's namespace, and the workload as that client names it. */
function clientFor({ workload: { kind, namespace, name } }: CoreService): [oc: string, object: string] {
  return [`oc -n ${namespace}`, `${kind === "Deployment" ? "deployment" : "dc"}/${name}`];
}

function explainWorkload(service: CoreService, state: WorkloadState): Explanation | undefined {
  const { wanted, failedRollout, pods } = state;
  const [oc, object] = clientFor(service);
  const servers = pods.filter(({ isDeployer }) => !isDeployer);
  if (!wanted)
    return { cause: "It is scaled to no pods.", remedy: `Run: ${oc} scale ${object} --replicas=1`, final: true };
  if (servers.some(({ ready }) => ready)) return undefined;
  const nothingRuns = !servers.length && pods.every(({ crashed }) => crashed);
  if (failedRollout && nothingRuns && service.workload.kind === "DeploymentConfig") {
    const remedy = `Read why with: ${oc} logs ${object}\nThen roll it out again: ${oc} rollout latest ${object}`;
    return { cause: "Its rollout has failed, and OKD does not try again.", remedy, final: true, askEvidence: true };
  }
  const starting = servers.length ? servers : pods;
  if (starting.length && starting.every(({ lacksImage }) => lacksImage)) {
    const remedy = `Add that image to \`extraImages\`, or correct its name. See: ${oc} describe pod ${starting[0]?.name}`;
    return { cause: "Its node cannot get the image.", remedy, final: true, askEvidence: true };
  }
  const crashed = servers.find((pod) => pod.crashed);
  if (crashed) {
    const remedy = `Read why with: ${oc} logs ${crashed.name}`;
    return { cause: "Its program ends with an error.", remedy, final: false, askEvidence: true };
  }
  const remedy = `A slow node may need more time, \`machine.cpus\` or \`machine.memory\`. See: ${oc} describe ${object}`;
  return { cause: "None of its pods has become ready.", remedy, final: false, askEvidence: true };
}

/** For a service that has a ready pod, and so is not at fault itself. */
function explainNetwork(service: CoreService, all: Outage[]): Explanation {
  const { probe } = service;
  const routerIsDown = all.some((other) => other.service.name === "router");
  if (probe && "routePath" in probe.target && routerIsDown)
    return { cause: "It is reached through the router.", remedy: "Mend the router first.", final: false };
  return {
    cause: `It has a ready pod, but requests to ${probe?.node} do not get there.`,
    remedy:
      `See where its pods run with: ${clientFor(service)[0]} get pods -o wide\n` +
      `Then check the firewalls of this host and of ${probe?.node}, and the pod network with: ${labCommand("verify")}`,
    final: false,
  };
}

/** `all` are the outages of the same moment. */
export function explain({ service, state }: Outage, all: Outage[]): Explanation {
  const { kind, namespace, name } = service.workload;
  const reinstall =
    "If it was deleted, run its playbook again: see docs/guides/recovery.md. If you do not want it, switch it off in `install.variables`.";
  if (state === "no-api")
    return { cause: "The API is not working.", remedy: `See: ${labCommand("status")}`, final: false };
  if (state === "no-workload")
    return { cause: `The ${kind} ${namespace}/${name} does not exist.`, remedy: reinstall, final: true };
  if (state === "no-route")
    return { cause: `The Route ${namespace}/${name} does not exist.`, remedy: reinstall, final: true };
  return explainWorkload(service, state) ?? explainNetwork(service, all);
}

/** The workload and its pods, a sentence each. */
export function stateLines({ service: { workload }, state }: Outage): string[] {
  if (typeof state === "string") return [];
  const ready = state.pods.filter((pod) => pod.ready && !pod.isDeployer).length;
  return [
    `The ${workload.kind} ${workload.namespace}/${workload.name} has ${ready} of ${state.wanted} pods ready.`,
    ...(state.failedRollout ? [`Its rollout says: ${state.failedRollout}`] : []),
    ...state.pods.map(({ description }) => `${description}.`),
  ];
}

/** The whole diagnosis. `evidence` are warnings and log lines, in which the rules may find a deeper cause. */
export function describeOutage(outage: Outage, all: Outage[], evidence: string[]): string {
  const { cause, remedy, askEvidence } = explain(outage, all);
  const shown = [...stateLines(outage), ...(askEvidence ? evidence : [])].map(redact);
  const deeper = askEvidence ? diagnose(shown.join("\n")).cause : "unknown";
  const found = Object.hasOwn(CAUSES, deeper) ? CAUSES[deeper as CauseId] : undefined;
  // A rule that only names a wait which ran out says no more than the state does.
  const rule = found?.showsWhenHealthy && found.retry ? undefined : found;
  const rows = {
    State: shown.map((line) => line.slice(0, LONGEST_LINE)).join("\n"),
    Cause: rule ? `${deeper}. ${rule.meaning} ${cause}` : cause,
    Remedy: rule ? `${writeRemedy(rule.remedy, READER, shown.join("\n"))}\n${remedy}` : remedy,
  };
  return `The ${outage.service.name} does not answer: ${outage.symptom}.\n${labelled(rows)}`;
}
