import { LAB } from "../../common/command";
import { LabError, messageOf } from "../../common/errors";
import { isControlPlane } from "../../common/node";
import { PACKAGE_ROOT } from "../../common/paths";
import { builtPluginsRefusal } from "../../components/distributions/built-plugins";
import type { Blueprint } from "../../components/distributions/distribution";
import { awaitHealthy, awaitServices } from "../../provider/health/cluster";
import { eventually } from "../../provider/host/wait";
import { requireClusterAdmin } from "../../provider/kube/api";
import { keepingPrivate, privateUri, removePrivateIfIdle } from "../../provider/libvirt/private-daemon";
import { REFUSED } from "../../provider/preflight";
import { requireNoFailure } from "../../provider/preflight/results";
import { type Applied, lastApplied } from "../applied";
import { checkHost } from "../checks";
import { readWithProxy } from "../config";
import { type Invocation, say, warn } from "../invocation";
import { saveKubeconfig } from "../kubeconfig-file";
import { Pulumi } from "../pulumi";
import { isRefresh, mendMachines, recover, revive, type Spared } from "../recovery";
import {
  chooseUris,
  installPrograms,
  labVariables,
  openTunnels,
  requireHypervisors,
  startPrivateIfUsed,
} from "../setup/hypervisor";
import { withStackLock } from "../stack-lock";
import type { LabState } from "../state";
import { recordTimeline, upWithEvents } from "../timeline/record";
import { ranIn, slowest } from "../timeline/steps";

async function showSummary(state: LabState | undefined, { stack, args }: Invocation, began: number): Promise<void> {
  await saveKubeconfig(stack, state);
  // The run may have added or removed a console.
  await openTunnels(state);
  if (!state?.login) return;
  const { api, summary } = state.login;
  // A repaired VM answers over SSH well before its node is back.
  if (args.some(isRefresh)) for (const cluster of state.clusters) await awaitHealthy(cluster, began, 6);
  // An `up` that changed nothing has not logged in, and a restarted master needs a while.
  await requireClusterAdmin(api)
    .catch(async () => {
      say("Waiting for the cluster to answer (at most 3 minutes)");
      await eventually(180, () => requireClusterAdmin(api));
    })
    .catch((error: unknown) => {
      throw new LabError(`The lab is built, but ${messageOf(error)}\nSee: ${LAB} status --stack ${stack}`);
    });
  // Nor has such an `up` asked the router, the registry or the consoles.
  for (const cluster of state.clusters) await awaitServices(cluster, stack);
  (args.includes("--json") || args.includes("-j") ? say : console.log)(`\n${summary}`);
}

/** A project of the user's own may build another lab than its stack file describes. */
function isCheckout(): boolean {
  return process.cwd() === PACKAGE_ROOT;
}

/** Refuses a Pulumi that cannot finish this lab. The program does that too, but only after the user has been asked. */
export function requireAblePulumi({ toolchain }: Pulumi, blueprint: Blueprint): void {
  const refusal = toolchain.origin === "built" && isCheckout() && builtPluginsRefusal(blueprint);
  if (refusal) throw new LabError(refusal);
}

/** All that can refuse an `up` before Pulumi is set up, which can take minutes. */
async function readyHost(stack: string, blueprint: Blueprint): Promise<{ uris: string[]; applied: Applied }> {
  await installPrograms(blueprint);
  // Only now: installing libvirt may have started the system's.
  const uris = chooseUris(blueprint.plan);
  await requireHypervisors(uris);
  const applied = lastApplied(stack, blueprint.plan, uris.join());
  if (!applied.ever && isCheckout()) {
    requireNoFailure(await checkHost(blueprint, stack, true), REFUSED, () => undefined);
  }
  return { uris, applied };
}

/** The state, with the way open to all that it names. */
async function openStack(
  pulumi: Pulumi,
  stack: string,
  uris: string[],
  exists: boolean,
): Promise<LabState | undefined> {
  const selected = pulumi.selectToBuild();
  const read = (exists ? Promise.resolve() : selected).then(() => recover(pulumi, stack));
  const [state] = await Promise.all([read, selected, startPrivateIfUsed(uris)]);
  // Those whose last node is about to go.
  const others = state?.uris.filter((each) => !uris.includes(each)) ?? [];
  await startPrivateIfUsed(others);
  await requireHypervisors(others);
  await openTunnels(state);
  return state;
}

/** For a caller that has the stack to itself. `replaced` are the nodes whose disks it is about to replace. */
export async function bringUp(invocation: Invocation, blueprint: Blueprint, replaced: string[] = []): Promise<void> {
  const { stack, args } = invocation;
  const { plan, distribution } = blueprint;
  const { uris, applied } = await readyHost(stack, blueprint);
  const isPrivate = uris.includes(privateUri());
  const pulumi = await Pulumi.for(invocation, distribution.host.needsOfficialPulumi);
  requireAblePulumi(pulumi, blueprint);
  const host = { uplink: !isPrivate };
  for (const caveat of distribution.host.warnings(plan, host)) warn(caveat);

  const plain = ["--yes", "-y"].includes(args.join(" "));
  const unchanged = plain && applied.same;
  const env = { ...labVariables(plan), OKD_LAB_OWN_SUMMARY: "1" };
  const spared: Spared = ({ node, role }) =>
    replaced.includes(node) || !(isControlPlane(role) || plan.nodes.some(({ name }) => name === node));
  const began = Date.now();
  const { done, events, before } = await keepingPrivate(async () => {
    const state = await openStack(pulumi, stack, uris, applied.ever);
    // Under --yes the preview only finds refusals early. A new lab has none, nor has unchanged config.
    const flags = unchanged || (plain && !state?.needs.length) ? [...args, "--skip-preview"] : args;
    if (state) await revive(state, spared, unchanged);
    if (state && flags.some(isRefresh) && !(await mendMachines(pulumi, state, env, flags, spared)))
      return { done: false, events: "", before: state };
    return { ...(await upWithEvents(pulumi, env, flags)), before: state };
  });
  const idle = unchanged && events !== "" && !ranIn(events).size;
  const state = idle ? before : await pulumi.state();
  const names = [...plan.nodes.map(({ name }) => name), ...(before?.machines ?? []).map(({ node }) => node)];
  const timeline = idle ? undefined : await recordTimeline(stack, events, began, state, names);
  if (!done) return isPrivate ? removePrivateIfIdle() : undefined;
  if (plain) applied.record();
  await showSummary(state, invocation, began);
  if (timeline) say(`\nThe slowest steps: ${slowest(timeline)}. All of them: ${LAB} timeline --stack ${stack}`);
}

export default async function up(invocation: Invocation): Promise<void> {
  const blueprint = await readWithProxy(invocation);
  return withStackLock(invocation, () => bringUp(invocation, blueprint));
}
