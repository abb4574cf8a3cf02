import { privateExists, privateUri, removePrivateIfIdle } from "../../host/hypervisor";
import { wake } from "../hypervisor";
import { type Invocation, say } from "../invocation";
import { saveKubeconfig } from "../kubeconfig-file";
import { Pulumi } from "../pulumi";
import { recover } from "../recovery";
import { exclusively } from "../stack-lock";

/** It works from the state alone, so a broken stack file does not stand in its way. */
export default function destroy(invocation: Invocation): Promise<void> {
  const { stack } = invocation;
  return exclusively(invocation, async () => {
    const pulumi = await Pulumi.for(invocation);
    const state = await recover(pulumi, stack);
    await wake(privateExists() ? privateUri() : state?.uri);
    if (!state) say(`The stack ${stack} was never built, so there is nothing to destroy.`);
    else if (await pulumi.verb("destroy")) await saveKubeconfig(stack, await pulumi.state());
    await removePrivateIfIdle();
  });
}
