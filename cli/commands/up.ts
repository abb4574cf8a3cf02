import { labCommand } from "../../common/command";
import type { Blueprint } from "../../components/distributions/distribution";
import { apiAnswers } from "../../provider/kube/api";
import { keepingPrivate, removePrivateIfIdle } from "../../provider/libvirt/private-daemon";
import { readWithProxy } from "../config";
import { type Invocation, say } from "../invocation";
import { saveKubeconfig } from "../kubeconfig-file";
import type { Pulumi } from "../pulumi";
import { clearDeadRun, forEach } from "../recovery";
import { setUpForUp } from "../setup/for-up";
import { chooseUris, labVariables, startPrivateIfUsed } from "../setup/hypervisor";
import { withStackLock } from "../stack-lock";
import type { LabState } from "../state";
import { recordTimeline, upWithEvents } from "../timeline/record";
import { ranIn, slowest, timelineOf } from "../timeline/steps";

const REFRESH = /^(-r|--refresh(=true)?)$/;

/** Pulumi's Kubernetes provider cannot refresh while the API is down, so an `up` without it comes first. */
async function readyToRefresh(
  pulumi: Pulumi,
  state: LabState,
  env: Record<string, string>,
  flags: string[],
): Promise<boolean> {
  const objects = state.resources.filter(({ type }) => type.startsWith("kubernetes:")).map(({ urn }) => urn);
  if (!objects.length) return true;
  const answers = await Promise.all(state.labs.map(({ cluster }) => !cluster || apiAnswers(cluster.api)));
  if (answers.every(Boolean)) return true;
  say("The API does not answer, so the lab is brought up before its Kubernetes objects are refreshed");
  await pulumi.capture(["refresh", "--yes", "--skip-preview", ...forEach("--exclude", objects)], env);
  return pulumi.runOnTerminal(
    "up",
    env,
    flags.filter((flag) => !REFRESH.test(flag)),
  );
}

/** Sets up the tools and calls `pulumi up`. The caller has the stack to itself. */
export async function bringUp(invocation: Invocation, blueprint: Blueprint): Promise<void> {
  const { stack, args } = invocation;
  const { plan } = blueprint;
  const pulumi = await setUpForUp(invocation, blueprint);
  const env = labVariables(plan);
  // The outputs would push the summary off the screen.
  const flags = ["--suppress-outputs", ...args];
  const began = Date.now();
  const { done, events, before } = await keepingPrivate(async () => {
    const before = await clearDeadRun(pulumi, stack);
    await startPrivateIfUsed([...chooseUris(plan), ...(before?.uris ?? [])]);
    if (before && args.some((flag) => REFRESH.test(flag)) && !(await readyToRefresh(pulumi, before, env, flags))) {
      return { done: false, events: "", before };
    }
    return { ...(await upWithEvents(pulumi, env, flags)), before };
  });
  const isUnchanged = events !== "" && !ranIn(events).size;
  const state = isUnchanged ? before : await pulumi.state();
  const nodes = [...plan.nodes.map(({ name }) => name), ...(before?.machines ?? []).map(({ node }) => node)];
  const timeline = timelineOf(events, began, state?.needs ?? [], nodes);
  recordTimeline(stack, timeline);
  if (!done) return removePrivateIfIdle();
  await saveKubeconfig(stack, state);
  if (timeline.steps.length) say(`The slowest steps: ${slowest(timeline)}. All of them: ${labCommand("timeline")}`);
}

export default async function up(invocation: Invocation): Promise<void> {
  const blueprint = await readWithProxy(invocation);
  return withStackLock(invocation, () => bringUp(invocation, blueprint));
}
