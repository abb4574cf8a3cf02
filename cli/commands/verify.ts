import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import { addonsOf } from "../../components/addons";
import { membersOf } from "../../components/config/plan";
import type { Blueprint } from "../../components/distributions/distribution";
import { preloadScript, unloadScript } from "../../components/distributions/scripts";
import { type Verification, verifyLab } from "../../provider/health/verify";
import { checklist } from "../checklist";
import { readWithProxy } from "../config";
import { type Invocation, say } from "../invocation";
import { Pulumi } from "../pulumi";
import { withStackLock } from "../stack-lock";

export function verificationOf(blueprint: Blueprint): Verification {
  const { plan, distribution } = blueprint;
  const { busybox } = distribution.guest.tools(plan);
  const runtime = distribution.guest.runtime(plan);
  const { routes, router, routeDomain } = distribution.access.endpoints(plan);
  return {
    nodes: membersOf(plan),
    addons: addonsOf(blueprint).map(({ name }) => name),
    busybox,
    preload: preloadScript(runtime),
    unload: unloadScript(runtime, [busybox]),
    routing: routes.length ? { router, routeDomain } : undefined,
  };
}

export default async function verify(invocation: Invocation): Promise<void> {
  const { stack, json } = invocation;
  const verification = verificationOf(await readWithProxy(invocation));
  const { state } = await Pulumi.open(invocation);
  const lab = state?.labs[0];
  const login = lab?.login;
  if (!login) throw new LabError(`The stack ${stack} has no cluster yet. Run: ${labCommand("up")}`);
  // An `up` proves add-ons in the same namespaces.
  const results = await withStackLock(invocation, () => verifyLab({ ...lab, login }, verification, say));
  checklist(results, json, "The lab works.");
}
