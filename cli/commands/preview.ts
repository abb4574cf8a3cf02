import { readWithProxy } from "../config";
import type { Invocation } from "../invocation";
import { Pulumi } from "../pulumi";
import { labVariables } from "../setup/hypervisor";
import { selectStack } from "../setup/stack-creation";

export default async function preview(invocation: Invocation): Promise<void> {
  const { plan } = await readWithProxy(invocation);
  const pulumi = await Pulumi.for(invocation);
  await selectStack(pulumi);
  // A preview asks nothing, and Pulumi would refuse the flag.
  const args = invocation.args.filter((flag) => flag !== "--yes" && flag !== "-y");
  await pulumi.runOnTerminal("preview", labVariables(plan), args);
}
