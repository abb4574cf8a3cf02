/** Clears what an interrupted run has left, so that the next one needs no help. */
import { pathOf, removeStray } from "../host/kube";
import { domainState, findDomain, STALLED, startDomain } from "../host/libvirt/domain";
import { ownsNetwork, startNetwork } from "../host/libvirt/network";
import { openPool } from "../host/libvirt/storage";
import { sweepScratch } from "../host/paths";
import { ADMIN_BINDING } from "../plan/kubeconfig";
import { wake } from "./hypervisor";
import { say } from "./invocation";
import type { Pulumi } from "./pulumi";
import { clearDeadLocks } from "./stack-lock";
import type { LabState } from "./state";

/** Gives the state as the dead run left it. Each of our steps can be done twice, so none needs a decision. */
export async function recover(pulumi: Pulumi, stack: string): Promise<LabState | undefined> {
  await sweepScratch();
  const cleared = clearDeadLocks(await pulumi.backend(), stack);
  const state = await pulumi.state();
  if (!cleared || !state?.pending.length) return state;
  say(`Taking over ${state.pending.length} unfinished steps from a run that has died`);
  const halfDeleted = state.pending.filter(({ type, urn }) => type === "deleting" && /\$okd-lab:\w+:\w+::/.test(urn));
  if (halfDeleted.length) {
    await wake(state.uri);
    await pulumi.quietly([
      "refresh",
      "--yes",
      "--skip-preview",
      ...halfDeleted.flatMap(({ urn }) => ["--target", urn]),
    ]);
  }
  // An import drops them. It takes the lock, and so fails if a run has started meanwhile.
  await pulumi.quietly(["stack", "import"], {}, await pulumi.quietly(["stack", "export"]));
  return state;
}

/** Makes the world agree with the state again, before an `up`. */
export async function revive(state: LabState): Promise<void> {
  const { machines, pending, login, api, bound } = state;
  // The VMs of a finished lab are the user's to switch off.
  const unfinished = !login || pending.length > 0;
  const one = async (machine: LabState["machines"][number]): Promise<void> => {
    const { uri, name, node, network } = machine;
    const now = await domainState(uri, name).catch(() => "");
    if (now !== STALLED && !(unfinished && now.startsWith("shut off"))) return;
    if (!(await findDomain(machine, name))) return;
    say(now === STALLED ? `Resuming ${node}, which a full disk has paused` : `Starting ${node}`);
    await openPool(machine);
    if (await ownsNetwork(machine, network)) await startNetwork(uri, network);
    await startDomain(uri, name);
  };
  for (const machine of machines) await one(machine);

  // Unlike ours, the Kubernetes provider refuses an object that it has made and not recorded.
  for (const { type, object } of pending)
    if (api && object && type === "creating") await removeStray(api, pathOf(object));
  if (api && !bound) await removeStray(api, `/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/${ADMIN_BINDING}`);
}
