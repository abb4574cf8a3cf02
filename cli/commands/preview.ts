import { labVariables } from "../hypervisor";
import { type Invocation, readBlueprint } from "../invocation";
import { Pulumi } from "../pulumi";

export default async function preview(invocation: Invocation): Promise<void> {
  const { plan } = readBlueprint(invocation);
  const pulumi = await Pulumi.for(invocation);
  await pulumi.select();
  // A preview asks nothing, and Pulumi would refuse the flag.
  const args = invocation.args.filter((flag) => flag !== "--yes" && flag !== "-y");
  await pulumi.verb("preview", labVariables(plan), args);
}
