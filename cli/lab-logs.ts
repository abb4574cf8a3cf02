/** The install log and the evidence of a lab that is built, or half built. */
import { labCommand } from "../common/command";
import { LabError } from "../common/errors";
import { LabRecord } from "../common/lab-record";
import type { Inspection } from "../common/playbook";
import { redact, rememberSecrets } from "../common/redact";
import type { Blueprint } from "../components/distributions/distribution";
import { inspectionScripts, inspectionVariables } from "../components/distributions/inspection";
import { endOfOutput } from "../provider/host/run";
import { INSTALL_LOG } from "../provider/playbook/job";
import { collectEvidence } from "../provider/preflight/nodes";
import { ssh } from "../provider/ssh";
import { readDecrypted } from "./config";
import { type Invocation, say } from "./invocation";
import { privateValues } from "./private-values";
import { Pulumi } from "./pulumi";
import { type LabState, machineIn } from "./state";

/** What to inspect on those of the plan's nodes that have been built. */
export function inspectionOf(blueprint: Blueprint, { machines, pool }: LabRecord): Inspection {
  const nodes = blueprint.plan.nodes.filter((node) => machines.some(({ fqdn }) => fqdn === node.fqdn));
  const built = { ...blueprint, plan: { ...blueprint.plan, nodes } };
  const hasMaster = nodes.some(({ role }) => role === "master");
  const inspected: Inspection["nodes"] = [];
  for (const { fqdn, connection } of machines) {
    const node = nodes.find((each) => each.fqdn === fqdn);
    if (node && hasMaster) inspected.push({ name: node.name, connection, variables: inspectionVariables(built, node) });
  }
  return { ...inspectionScripts(built, pool?.pool ?? ""), nodes: inspected };
}

/** The last 32 MiB of the install log, which is empty before the first playbook. */
export async function installLog(state: LabState | undefined, stack: string): Promise<string> {
  const { connection, node } = machineIn(state, stack);
  const result = await ssh(connection, [`sudo tail -c 32M ${INSTALL_LOG}`], { limitSeconds: 300 });
  if (result.connected) return result.stdout;
  throw new LabError(`${node} does not answer: ${endOfOutput(result)}\nSee: ${labCommand("status")}`);
}

/** When the log's last attempt began. What nodes logged before it belongs to another failure. */
function lastStart(log: string): string | undefined {
  return [...log.matchAll(/^=== started .* at (\S+)$/gm)].at(-1)?.[1];
}

export async function labLogs(invocation: Invocation): Promise<string[]> {
  const blueprint = await readDecrypted(invocation);
  const { pulumi, state } = await Pulumi.open(invocation);
  const lab = state?.labs[0];
  if (!lab?.machines.length) {
    const advice = `Name a log file, or check the host with: ${labCommand("doctor")}`;
    throw new LabError(`The stack ${invocation.stack} has no machines, and so no log. ${advice}`);
  }
  say("Collecting the log and the nodes' evidence");
  rememberSecrets(await privateValues(invocation, pulumi, state));
  const log = await installLog(state, invocation.stack);
  const evidence = await collectEvidence(inspectionOf(blueprint, lab), lastStart(log));
  return [redact(log), ...evidence];
}
