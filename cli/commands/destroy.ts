import { privateExists, privateUri, removePrivateIfIdle } from "../../host/hypervisor";
import { virsh } from "../../host/libvirt/virsh";
import { closeTunnel } from "../../host/tunnel";
import { wake } from "../hypervisor";
import { type Invocation, say } from "../invocation";
import { saveKubeconfig } from "../kubeconfig-file";
import { warnOfDestroy } from "../losses";
import { Pulumi } from "../pulumi";
import { recover } from "../recovery";
import { exclusively } from "../stack-lock";
import { releaseStack } from "../stack-owner";

/** It works from the state alone, so a broken stack file does not stand in its way. */
export default function destroy(invocation: Invocation): Promise<void> {
  const { stack } = invocation;
  return exclusively(invocation, async () => {
    const pulumi = await Pulumi.for(invocation);
    const state = await recover(pulumi, stack);
    await wake(privateExists() ? [privateUri()] : (state?.uris ?? []));
    // With one hypervisor out of reach, the lab would be destroyed on the others and stay there.
    for (const uri of state?.uris ?? []) await virsh(uri, "uri");
    if (state) warnOfDestroy(state);
    if (!state) say(`The stack ${stack} was never built, so there is nothing to destroy.`);
    else if (await pulumi.verb("destroy")) {
      const left = await pulumi.state();
      await saveKubeconfig(stack, left);
      if (!left?.needs.length) releaseStack(pulumi.stored);
      for (const { api } of left?.clusters.length ? [] : state.clusters) if (api.tunnel) await closeTunnel(api.tunnel);
    }
    await removePrivateIfIdle();
  });
}
