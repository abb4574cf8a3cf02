import type { Blueprint } from "../../distributions";
import { requireClusterAdmin } from "../../host/api";
import { keepingPrivate, privateExists, privateUri, removePrivateIfIdle } from "../../host/hypervisor";
import { virsh } from "../../host/libvirt/virsh";
import { PACKAGE_ROOT } from "../../host/paths";
import { REFUSED } from "../../host/preflight";
import { requireNoFailure } from "../../host/preflight/findings";
import { eventually } from "../../host/wait";
import { LAB } from "../../plan/command";
import { LabError, messageOf } from "../../plan/errors";
import { lastApplied } from "../applied";
import { checkHost } from "../checks";
import { readWithProxy } from "../config";
import { chooseUri, installPrograms, labVariables, wake } from "../hypervisor";
import { type Invocation, readBlueprint, say } from "../invocation";
import { saveKubeconfig } from "../kubeconfig-file";
import { Pulumi } from "../pulumi";
import { recover, revive } from "../recovery";
import { exclusively } from "../stack-lock";

async function showSummary(pulumi: Pulumi, { stack, args }: Invocation): Promise<void> {
  const state = await pulumi.state();
  await saveKubeconfig(stack, state);
  if (!state?.login) return;
  const { api, summary } = state.login;
  // An `up` that changed nothing has not logged in, and a restarted master needs a while.
  await requireClusterAdmin(api)
    .catch(async () => {
      say("Waiting for the cluster to answer (at most 3 minutes)");
      await eventually(180, () => requireClusterAdmin(api));
    })
    .catch((error: unknown) => {
      throw new LabError(`The lab is built, but ${messageOf(error)}\nSee: ${LAB} status --stack ${stack}`);
    });
  (args.includes("--json") || args.includes("-j") ? say : console.log)(`\n${summary}`);
}

/** For a caller that has the stack to itself. */
export async function bringUp(invocation: Invocation, blueprint: Blueprint): Promise<void> {
  const { stack, args } = invocation;
  const { plan, distribution } = blueprint;
  await installPrograms(blueprint);
  // Only now: installing libvirt may have started the system's.
  const uri = chooseUri(plan);
  const isPrivate = uri === privateUri();
  await (isPrivate ? privateExists() && wake(uri) : virsh(uri, "uri"));
  const applied = lastApplied(stack, plan, uri);
  // The program checks the host too, but only once Pulumi is set up, which can take minutes.
  // A project of the user's own may build another lab than its stack file describes.
  if (!applied.ever && process.cwd() === PACKAGE_ROOT) {
    requireNoFailure(await checkHost(blueprint, stack, true), REFUSED, () => undefined);
  }

  const pulumi = await Pulumi.for(invocation, distribution.needsOfficialPulumi);
  const host = { builtPlugins: pulumi.toolchain.origin === "built", uplink: !isPrivate };
  for (const caveat of distribution.caveats(plan, host)) say(`warning: ${caveat}`);
  // Under --yes the preview only finds refusals early. Unchanged config has none, and it takes as long as the update.
  const plain = ["--yes", "-y"].includes(args.join(" "));
  const flags = plain && applied.same ? [...args, "--skip-preview"] : args;
  const done = await keepingPrivate(async () => {
    const [state] = await Promise.all([pulumi.select().then(() => recover(pulumi, stack)), wake(uri)]);
    if (state) await revive(state);
    return pulumi.verb("up", { ...labVariables(plan), OKD_LAB_OWN_SUMMARY: "1" }, flags);
  });
  if (!done) return isPrivate ? removePrivateIfIdle() : undefined;
  if (plain) applied.record();
  await showSummary(pulumi, invocation);
}

export default function up(invocation: Invocation): Promise<void> {
  readBlueprint(invocation);
  return exclusively(invocation, async () => bringUp(invocation, await readWithProxy(invocation)));
}
