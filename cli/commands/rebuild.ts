import { LAB } from "../../common/command";
import { LabError, UsageError } from "../../common/errors";
import type { Rebuilt } from "../../provider/preflight";
import { identify } from "../../provider/provider";
import { REBUILD_VARIABLE } from "../../provider/rebuild-check";
import { readWithProxy } from "../config";
import { confirm } from "../confirm";
import { type Invocation, say } from "../invocation";
import { lostWithDisks, lostWithLabs } from "../losses";
import { Pulumi } from "../pulumi";
import { recover } from "../recovery";
import { chooseUris, installPrograms, labVariables, startPrivateIfUsed } from "../setup/hypervisor";
import { withStackLock } from "../stack-lock";
import { type LabState, survivors } from "../state";
import { bringUp, requireAblePulumi } from "./up";

function diskOf({ resources }: LabState, stack: string, name: string): LabState["resources"][number] {
  const named = resources.filter(({ node }) => node === name.toLowerCase().split(".")[0]);
  if (named[0] && named.length === 1) return named[0];
  const known = resources.flatMap(({ node }) => node ?? []).join(", ");
  throw new UsageError(`The stack ${stack} has ${named.length || "no"} nodes called ${name}. It has ${known}.`);
}

function each(flag: string, urns: string[]): string[] {
  return [...new Set(urns)].flatMap((urn) => [flag, urn]);
}

function sentences(losses: string[]): string {
  return `Data is lost: ${losses.join("; ")}.`;
}

async function rebuildNodes(invocation: Invocation): Promise<void> {
  const { stack, args, yes } = invocation;
  const blueprint = await readWithProxy(invocation);
  const pulumi = await Pulumi.for(invocation, blueprint.distribution.host.needsOfficialPulumi);
  const state = await recover(pulumi, stack);
  if (!state?.pool) throw new LabError(`The stack ${stack} is not built. Run: ${LAB} up --stack ${stack}`);
  requireAblePulumi(pulumi, blueprint);
  const disks = args.map((name) => diskOf(state, stack, name));
  const affected = state.resources.filter(({ lab }) => !disks.length || disks.some((disk) => disk.lab === lab));
  const consent = yes ? ["--yes"] : [];

  /** A preview that replaces a Preflight runs its checks. */
  const check = async (rebuilt: Rebuilt, flags: string[]): Promise<void> => {
    say("Checking the host and the sources, before anything is destroyed");
    await installPrograms(blueprint);
    await startPrivateIfUsed([...state.uris, ...chooseUris(blueprint.plan)]);
    await pulumi.capture(["preview", ...flags], { ...labVariables(blueprint.plan), [REBUILD_VARIABLE]: rebuilt });
  };

  if (disks.length && !disks.some(({ holdsCluster }) => holdsCluster)) {
    const urns = disks.map(({ urn }) => urn);
    await confirm(invocation, sentences(lostWithDisks(state, urns)));
    const preflights = affected.map(({ urn }) => urn).filter((urn) => identify(urn).type === "okd-lab:index:Preflight");
    await check("workers", [...each("--target", preflights), ...each("--replace", preflights)]);
    // This also applies the stack's other changes, so Pulumi shows them and asks again.
    const nodes = disks.flatMap(({ node }) => node ?? []);
    return bringUp({ ...invocation, args: [...consent, ...each("--replace", urns)] }, blueprint, nodes);
  }

  // A new master is a new cluster, in which the workers' certificates are worth nothing.
  const [labs, urns] = [affected.map(({ lab }) => lab), affected.map(({ urn }) => urn)];
  const losses = lostWithLabs(state, labs);
  const anew = "Every node loses its disk, and the cluster is installed anew with new keys.";
  await confirm(invocation, losses.length ? `${anew} ${sentences(losses)}` : anew);
  await check("lab", each("--replace", urns));
  // Whatever else the user's program has made stays, unless it lives in the cluster.
  // Not by --target, with which Pulumi 3.248 closes the Kubernetes provider and then calls it.
  const kept = each("--exclude", survivors(state, labs));
  if (await pulumi.runOnTerminal("destroy", {}, ["--yes", "--skip-preview", ...kept])) {
    await bringUp({ ...invocation, args: consent }, blueprint);
  }
}

export default function rebuild(invocation: Invocation): Promise<void> {
  return withStackLock(invocation, () => rebuildNodes(invocation));
}
