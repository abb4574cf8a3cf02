import { labCommand } from "../../common/command";
import type { Blueprint } from "../../components/distributions/distribution";
import { apiAnswers } from "../../provider/kube/api";
import { keepingPrivate, removePrivateIfIdle } from "../../provider/libvirt/private-daemon";
import { readWithProxy } from "../config";
import { announcingUp } from "../current-run";
import { type Invocation, say } from "../invocation";
import { saveKubeconfig } from "../kubeconfig-file";
import { clearDeadRun, forEach } from "../recovery";
import { setUpForUp } from "../setup/for-up";
import { chooseUris, labVariables, startPrivateIfUsed } from "../setup/hypervisor";
import { selectStackToBuild } from "../setup/stack-creation";
import { withStackLock } from "../stack-lock";
import type { LabState } from "../state";
import { recordTimeline, upWithEvents } from "../timeline/record";
import { ranIn, slowest, timelineOf } from "../timeline/steps";

const REFRESH = /^(-r|--refresh(=true)?)$/;

/** Pulumi's Kubernetes provider cannot refresh its objects while the API is down. This gives their URNs if so. */
async function unreachableObjects({ resources, labs }: LabState): Promise<string[]> {
  const objects = resources.filter(({ type }) => type.startsWith("kubernetes:")).map(({ urn }) => urn);
  for (const { cluster } of labs) if (objects.length && cluster && !(await apiAnswers(cluster.api))) return objects;
  return [];
}

async function setUpAndRun(invocation: Invocation, blueprint: Blueprint): Promise<void> {
  const { stack, args } = invocation;
  const { plan } = blueprint;
  const pulumi = await setUpForUp(invocation, blueprint);
  const env = labVariables(plan);
  // The outputs would push the summary off the screen.
  const flags = ["--suppress-outputs", ...args];
  const withoutRefresh = flags.filter((flag) => !REFRESH.test(flag));
  const before = await clearDeadRun(pulumi, stack);
  const began = Date.now();
  const callPulumi = async (): Promise<{ done: boolean; events: string }> => {
    await startPrivateIfUsed([...chooseUris(plan), ...(before?.uris ?? [])]);
    const objects = before && withoutRefresh.length < flags.length ? await unreachableObjects(before) : [];
    if (objects.length) {
      say("The API does not answer, so the lab is brought up before its Kubernetes objects are refreshed");
      await pulumi.capture(["refresh", "--yes", "--skip-preview", ...forEach("--exclude", objects)], env);
      if (!(await pulumi.runOnTerminal("up", env, withoutRefresh))) return { done: false, events: "" };
    }
    return upWithEvents(pulumi, env, flags);
  };
  // Only a new stack has to be made first. One that exists is selected meanwhile, for later plain `pulumi` commands.
  const selected = selectStackToBuild(pulumi);
  if (!before) await selected;
  const [{ done, events }] = await Promise.all([keepingPrivate(callPulumi), selected]);
  const isUnchanged = events !== "" && !ranIn(events).size;
  const state = isUnchanged ? before : await pulumi.state();
  const nodes = [...plan.nodes.map(({ name }) => name), ...(before?.machines ?? []).map(({ node }) => node)];
  const timeline = timelineOf(events, began, state?.needs ?? [], nodes);
  recordTimeline(stack, timeline);
  if (!done) return removePrivateIfIdle();
  await saveKubeconfig(stack, state);
  if (timeline.steps.length) say(`The slowest steps: ${slowest(timeline)}. All of them: ${labCommand("timeline")}`);
}

/** Sets up the tools and calls `pulumi up`. The caller has the stack to itself. */
export function bringUp(invocation: Invocation, blueprint: Blueprint): Promise<void> {
  return announcingUp(invocation.stack, () => setUpAndRun(invocation, blueprint));
}

export default async function up(invocation: Invocation): Promise<void> {
  const blueprint = await readWithProxy(invocation);
  return withStackLock(invocation, () => bringUp(invocation, blueprint));
}
