import { privateExists, privateUri, removePrivateIfIdle } from "../../provider/libvirt/private-daemon";
import { virsh } from "../../provider/libvirt/virsh";
import { closeTunnel } from "../../provider/ssh/tunnel";
import { type Invocation, say } from "../invocation";
import { saveKubeconfig } from "../kubeconfig-file";
import { lostWithLabs, warnOfLosses } from "../losses";
import { Pulumi } from "../pulumi";
import { clearDeadRun } from "../recovery";
import { startPrivateIfUsed } from "../setup/hypervisor";
import { releaseStack } from "../setup/stack-owner";
import { withStackLock } from "../stack-lock";
import type { LabState } from "../state";

async function destroyBuilt(pulumi: Pulumi, stack: string, state: LabState): Promise<void> {
  // With one hypervisor out of reach, the lab would be destroyed on the others and stay there.
  for (const uri of state.uris) await virsh(uri, "uri");
  warnOfLosses(lostWithLabs(state));
  if (!(await pulumi.runOnTerminal("destroy"))) return;
  const left = await pulumi.state();
  await saveKubeconfig(stack, left);
  if (!left?.needs.length) releaseStack(pulumi.stored);
  if (left?.labs.some(({ cluster }) => cluster)) return;
  for (const { cluster } of state.labs) if (cluster?.api.tunnel) await closeTunnel(cluster.api.tunnel);
}

/** It works from the state alone, so a broken stack file does not stand in its way. */
export default function destroy(invocation: Invocation): Promise<void> {
  const { stack } = invocation;
  return withStackLock(invocation, async () => {
    const pulumi = await Pulumi.for(invocation);
    const state = await clearDeadRun(pulumi, stack);
    await startPrivateIfUsed(privateExists() ? [privateUri()] : (state?.uris ?? []));
    if (state) await destroyBuilt(pulumi, stack, state);
    else say(`The stack ${stack} was never built, so there is nothing to destroy.`);
    await removePrivateIfIdle();
  });
}
