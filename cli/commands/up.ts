import { requireClusterAdmin } from "../../host/api";
import { privateUri, removePrivateIfIdle } from "../../host/hypervisor";
import { virsh } from "../../host/libvirt/virsh";
import { eventually } from "../../host/wait";
import { LAB } from "../../plan/command";
import { LabError, messageOf } from "../../plan/errors";
import { lastApplied } from "../applied";
import { chooseUri, installPrograms, labVariables, wake } from "../hypervisor";
import { type Invocation, readBlueprint, say } from "../invocation";
import { saveKubeconfig } from "../kubeconfig-file";
import { Pulumi } from "../pulumi";

export default async function up(invocation: Invocation): Promise<void> {
  const { stack, args } = invocation;
  const blueprint = readBlueprint(invocation);
  const { plan, distribution } = blueprint;
  await installPrograms(blueprint);
  // Only now: installing libvirt may have started the system's.
  const uri = chooseUri(plan);
  const isPrivate = uri === privateUri();
  if (!isPrivate) await virsh(uri, "uri");

  const pulumi = await Pulumi.for(
    invocation,
    distribution.caveats(plan, { builtPlugins: true, uplink: true }).length > 0,
  );
  const host = { builtPlugins: pulumi.toolchain.origin === "built", uplink: !isPrivate };
  for (const caveat of distribution.caveats(plan, host)) say(`warning: ${caveat}`);
  await pulumi.select();
  await wake(uri);
  // Under --yes the preview only finds refusals early. Unchanged config has none, and it takes as long as the update.
  const applied = lastApplied(stack, plan, uri);
  const plain = ["--yes", "-y"].includes(args.join(" "));
  const flags = plain && applied.same ? [...args, "--skip-preview"] : args;
  if (!(await pulumi.verb("up", { ...labVariables(plan), OKD_LAB_OWN_SUMMARY: "1" }, flags))) {
    if (isPrivate) await removePrivateIfIdle();
    return;
  }

  if (plain) applied.record();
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
