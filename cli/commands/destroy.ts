import { privateExists, privateUri, removePrivateIfIdle } from "../../host/hypervisor";
import { wake } from "../hypervisor";
import { type Invocation, say } from "../invocation";
import { saveKubeconfig } from "../kubeconfig-file";
import { Pulumi } from "../pulumi";

/** It works from the state alone, so a broken stack file does not stand in its way. */
export default async function destroy(invocation: Invocation): Promise<void> {
  const { stack } = invocation;
  const pulumi = await Pulumi.for(invocation);
  const state = await pulumi.state();
  await wake(privateExists() ? privateUri() : state?.pool?.uri);
  if (!state) say(`The stack ${stack} was never built, so there is nothing to destroy.`);
  else if (await pulumi.verb("destroy")) await saveKubeconfig(stack, await pulumi.state());
  await removePrivateIfIdle();
}
