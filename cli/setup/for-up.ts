/** Sets up all that `pulumi up` needs on this host: programs, the hypervisor and Pulumi itself. */
import { LabError } from "../../common/errors";
import { PACKAGE_ROOT } from "../../common/paths";
import { builtPluginsRefusal } from "../../components/distributions/built-plugins";
import type { Blueprint } from "../../components/distributions/distribution";
import { privateExists, privateUri } from "../../provider/libvirt/private-daemon";
import { virsh } from "../../provider/libvirt/virsh";
import { REFUSED } from "../../provider/preflight";
import { requireNoFailure } from "../../provider/preflight/results";
import { checkHost } from "../checks";
import { type Invocation, warn } from "../invocation";
import { Pulumi } from "../pulumi";
import { mayHaveRun } from "./backend";
import { chooseUris, installPrograms, startPrivateIfUsed } from "./hypervisor";

/** A project of the user's own may build another lab than its stack file describes. */
function isCheckout(): boolean {
  return process.cwd() === PACKAGE_ROOT;
}

/** It refuses a Pulumi that cannot finish this lab. The program does that too, but only after the user has been asked. */
export async function pulumiToBuild(invocation: Invocation, blueprint: Blueprint): Promise<Pulumi> {
  const pulumi = await Pulumi.for(invocation, blueprint.distribution.host.needsOfficialPulumi);
  const refusal = pulumi.toolchain.origin === "built" && isCheckout() && builtPluginsRefusal(blueprint);
  if (refusal) throw new LabError(refusal);
  return pulumi;
}

export async function setUpForUp(invocation: Invocation, blueprint: Blueprint): Promise<Pulumi> {
  const { plan, distribution } = blueprint;
  await installPrograms(blueprint);
  // The hypervisor is chosen only now, since installing libvirt may have started the system's.
  const uris = chooseUris(plan);
  for (const uri of uris) if (uri !== privateUri()) await virsh(uri, "uri");
  // Setting Pulumi up can take minutes, so a host that cannot carry the lab is told before that.
  if (!mayHaveRun() && isCheckout()) {
    if (privateExists()) await startPrivateIfUsed(uris);
    requireNoFailure(await checkHost(blueprint, invocation.stack, true), REFUSED, () => undefined);
  }
  const pulumi = await pulumiToBuild(invocation, blueprint);
  for (const warning of distribution.host.warnings(plan, { uplink: !uris.includes(privateUri()) })) warn(warning);
  return pulumi;
}
