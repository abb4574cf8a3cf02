import { labCommand } from "../../common/command";
import { type Status, statusOf, whyNoApi } from "../../provider/health/status";
import { eventually } from "../../provider/host/wait";
import type { RunNotice } from "../../provider/steps/running";
import { currentRun, describeRun, runNotices } from "../current-run";
import { type Invocation, readBlueprint } from "../invocation";
import { Pulumi } from "../pulumi";
import { mayHaveRun } from "../setup/backend";
import { lockHolders } from "../setup/file-backend";
import type { LabState } from "../state";
import { table } from "../table";

function withoutMachines(invocation: Invocation, api: string): Status {
  return {
    nodes: readBlueprint(invocation).plan.nodes.map(({ name }) => ({ name, power: "off", ready: false })),
    api,
    services: [],
    addons: [],
    warnings: [],
    next: labCommand("up"),
  };
}

async function readStack(invocation: Invocation): Promise<{ state?: LabState; run?: RunNotice; warnings: string[] }> {
  const { stack } = invocation;
  const notices = runNotices(stack);
  // The very first `up` on a host is still setting Pulumi up, which takes minutes.
  if (notices.length && !mayHaveRun()) return { run: currentRun(notices), warnings: [] };
  const pulumi = await Pulumi.for(invocation);
  const { runs, otherHosts } = lockHolders(await pulumi.backend(), stack);
  // A file backend cannot be read at the moment in which a run writes to it.
  const state = await eventually(notices.length || runs.length ? 3 : 0, () => pulumi.state());
  const warnings = otherHosts.map(
    (host) => `A run on ${host} has locked the stack. If it has died, run: pulumi cancel --stack ${stack}`,
  );
  return { state, run: currentRun([...runNotices(stack), ...runs], state), warnings };
}

export default async function status(invocation: Invocation): Promise<void> {
  const { state, run, warnings: ofLocks } = await readStack(invocation);
  const noApi = state?.labs.length || run?.command === "up" ? whyNoApi(run?.command) : "none, as the lab is not built";
  const found = state?.machines.length ? await statusOf(state.labs, run?.command) : withoutMachines(invocation, noApi);
  const { api, services, addons, next } = found;
  const warnings = [...found.warnings, ...ofLocks];
  if (invocation.json) {
    const nodes = found.nodes.map(({ name, power, ready }) => ({ name, running: power === "running", ready }));
    const json = { healthy: !next, nodes, services, addons, warnings, run: run ?? null };
    return console.log(JSON.stringify(json, null, 2));
  }
  const rows = found.nodes.map(({ name, power, ready }) => [name, power, ready ? "Ready" : "not Ready"]);
  console.log(table([["NAME", "VM", "NODE"], ...rows]));
  if (services.length) console.log(`\n${services.map(({ message }) => message).join("\n")}`);
  for (const { name, message } of addons) console.log(`\n${name}: ${message}`);
  for (const warning of warnings) console.log(`\nwarning: ${warning}`);
  if (run) console.log(`\n${describeRun(run)}`);
  const advice = run ? `wait for the ${run.command} to end` : (next ?? `eval "$(${labCommand("env")})"`);
  console.log(`\nAPI:  ${api}\nNext: ${advice}`);
}
