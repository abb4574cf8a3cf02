import { labCommand } from "../../common/command";
import { LabError, UsageError } from "../../common/errors";
import { ofType } from "../../common/resources";
import type { Rebuilt } from "../../provider/preflight";
import { REBUILD_VARIABLE } from "../../provider/resources/preflight";
import { readWithProxy } from "../config";
import { confirm } from "../confirm";
import { type Invocation, say } from "../invocation";
import { lostWithDisks, lostWithLabs, withExtraDisks } from "../losses";
import { clearDeadRun, forEach } from "../recovery";
import { pulumiToBuild } from "../setup/for-up";
import { chooseUris, installPrograms, labVariables, startPrivateIfUsed } from "../setup/hypervisor";
import { withStackLock } from "../stack-lock";
import { type LabState, type StoredResource, survivors } from "../state";
import { bringUp } from "./up";

function diskOf({ resources }: LabState, stack: string, node: string): StoredResource {
  const disks = ofType("Volume", resources);
  const named = disks.filter(({ inputs }) => inputs.stem === node.toLowerCase().split(".")[0]);
  if (named[0] && named.length === 1) return named[0];
  const known = disks.map(({ inputs }) => inputs.stem).join(", ");
  throw new UsageError(`The stack ${stack} has ${named.length || "no"} nodes called ${node}. It has ${known}.`);
}

function urnsOf(resources: StoredResource[]): string[] {
  return resources.map(({ urn }) => urn);
}

async function rebuildNodes(invocation: Invocation): Promise<void> {
  const { stack, args, yes } = invocation;
  const blueprint = await readWithProxy(invocation);
  const pulumi = await pulumiToBuild(invocation, blueprint);
  const state = await clearDeadRun(pulumi, stack);
  if (!state?.labs[0]?.pool) throw new LabError(`The stack ${stack} is not built. Run: ${labCommand("up")}`);
  const disks = args.map((node) => diskOf(state, stack, node));
  const labUrns = (disks.length ? disks : state.resources).flatMap(({ labUrn }) => labUrn ?? []);
  const inLabs = state.resources.filter(({ labUrn }) => labUrn && labUrns.includes(labUrn));
  const consent = yes ? ["--yes"] : [];

  /** A preview that replaces a Preflight runs its checks. */
  const checkHost = async (rebuilt: Rebuilt, flags: string[]): Promise<void> => {
    say("Checking the host and the sources, before anything is destroyed");
    await installPrograms(blueprint);
    await startPrivateIfUsed([...state.uris, ...chooseUris(blueprint.plan)]);
    await pulumi.capture(["preview", ...flags], { ...labVariables(blueprint.plan), [REBUILD_VARIABLE]: rebuilt });
  };

  if (disks.length && ofType("Volume", disks).every(({ inputs }) => !inputs.holdsCluster)) {
    const replaced = withExtraDisks(state, disks);
    await confirm(invocation, `Data is lost: ${lostWithDisks(state, replaced).join("; ")}.`);
    const preflights = urnsOf(ofType("Preflight", inLabs));
    await checkHost("workers", [...forEach("--target", preflights), ...forEach("--replace", preflights)]);
    // This also applies the stack's other changes, so Pulumi shows them and asks again.
    return bringUp({ ...invocation, args: [...consent, ...forEach("--replace", urnsOf(replaced))] }, blueprint);
  }

  // A new master is a new cluster, in which the workers' certificates are worth nothing.
  const losses = lostWithLabs(state, inLabs);
  const anew = "Every node loses its disk, and the cluster is installed anew with new keys.";
  await confirm(invocation, losses.length ? `${anew} Data is lost: ${losses.join("; ")}.` : anew);
  await checkHost("lab", forEach("--replace", urnsOf(inLabs.filter(({ type }) => type.startsWith("okd-lab:")))));
  // Whatever else the user's program has made stays, unless it lives in the cluster. This uses --exclude, since with
  // --target Pulumi 3.248 closes the Kubernetes provider and then calls it.
  const kept = forEach("--exclude", survivors(state, labUrns));
  if (await pulumi.runOnTerminal("destroy", {}, ["--yes", "--skip-preview", ...kept])) {
    await bringUp({ ...invocation, args: consent }, blueprint);
  }
}

export default function rebuild(invocation: Invocation): Promise<void> {
  return withStackLock(invocation, () => rebuildNodes(invocation));
}
