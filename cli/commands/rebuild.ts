import { LAB } from "../../plan/command";
import { LabError, UsageError } from "../../plan/errors";
import { confirm } from "../confirm";
import { wake } from "../hypervisor";
import { type Invocation, readBlueprint } from "../invocation";
import { Pulumi } from "../pulumi";
import up from "./up";

export default async function rebuild(invocation: Invocation): Promise<void> {
  const { stack, args } = invocation;
  // Nothing is destroyed for a config that could not be built.
  readBlueprint(invocation);
  const pulumi = await Pulumi.for(invocation);
  const state = await pulumi.state();
  if (!state?.pool) throw new LabError(`The stack ${stack} is not built. Run: ${LAB} up --stack ${stack}`);
  const name = args[0]?.toLowerCase().split(".")[0];
  const named = state.disks.filter(({ node }) => node === name);
  const [disk] = named;
  if (name !== undefined && named.length !== 1) {
    const known = state.disks.map(({ node }) => node).join(", ");
    throw new UsageError(`The stack ${stack} has ${named.length || "no"} nodes called ${name}. It has ${known}.`);
  }

  const goAhead = ["--yes", "--skip-preview"];
  if (disk && !disk.holdsCluster) {
    await confirm(invocation, `${name} loses its disk, and joins the cluster again.`);
    return up({ ...invocation, args: ["--yes", "--replace", disk.urn] });
  }
  // A new master is a new cluster, in which the workers' certificates are worth nothing.
  await confirm(invocation, `Every node of ${stack} loses its disk, and the cluster is installed anew with new keys.`);
  await wake(state.pool.uri);
  // Whatever else the user's program has made stays, unless it lives in the cluster.
  const targets = [...state.labs.flatMap((urn) => ["--target", urn]), "--target-dependents"];
  if (await pulumi.verb("destroy", {}, [...goAhead, ...targets])) await up({ ...invocation, args: goAhead });
}
