import { privateExists, privateUri, removePrivateIfIdle } from "../../provider/libvirt/private-daemon";
import { virsh } from "../../provider/libvirt/virsh";
import { closeTunnel } from "../../provider/ssh/tunnel";
import { type Invocation, say } from "../invocation";
import { saveKubeconfig } from "../kubeconfig-file";
import { warnOfDestroy } from "../losses";
import { Pulumi } from "../pulumi";
import { recover } from "../recovery";
import { startPrivateIfUsed } from "../setup/hypervisor";
import { releaseStack } from "../setup/stack-owner";
import { withStackLock } from "../stack-lock";

/** It works from the state alone, so a broken stack file does not stand in its way. */
export default function destroy(invocation: Invocation): Promise<void> {
  const { stack } = invocation;
  return withStackLock(invocation, async () => {
    const pulumi = await Pulumi.for(invocation);
    const state = await recover(pulumi, stack);
    await startPrivateIfUsed(privateExists() ? [privateUri()] : (state?.uris ?? []));
    // With one hypervisor out of reach, the lab would be destroyed on the others and stay there.
    for (const uri of state?.uris ?? []) await virsh(uri, "uri");
    if (state) warnOfDestroy(state);
    if (!state) say(`The stack ${stack} was never built, so there is nothing to destroy.`);
    else if (await pulumi.runOnTerminal("destroy")) {
      const left = await pulumi.state();
      await saveKubeconfig(stack, left);
      if (!left?.needs.length) releaseStack(pulumi.stored);
      for (const { api } of left?.clusters.length ? [] : state.clusters) if (api.tunnel) await closeTunnel(api.tunnel);
    }
    await removePrivateIfIdle();
  });
}
