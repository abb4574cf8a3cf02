import { LAB } from "../../plan/command";
import { LabError, UsageError } from "../../plan/errors";
import { readWithProxy } from "../config";
import { confirm } from "../confirm";
import { installPrograms, labVariables, wake } from "../hypervisor";
import { type Invocation, readBlueprint, say } from "../invocation";
import { Pulumi } from "../pulumi";
import { recover } from "../recovery";
import { exclusively } from "../stack-lock";
import { type LabState, survivors } from "../state";
import { bringUp } from "./up";

function diskOf({ resources }: LabState, stack: string, name: string): LabState["resources"][number] {
  const named = resources.filter(({ node }) => node === name.toLowerCase().split(".")[0]);
  if (named[0] && named.length === 1) return named[0];
  const known = resources.flatMap(({ node }) => node ?? []).join(", ");
  throw new UsageError(`The stack ${stack} has ${named.length || "no"} nodes called ${name}. It has ${known}.`);
}

async function rebuildNodes(invocation: Invocation): Promise<void> {
  const { stack, args, yes } = invocation;
  const blueprint = await readWithProxy(invocation);
  const pulumi = await Pulumi.for(invocation);
  const state = await recover(pulumi, stack);
  if (!state?.pool) throw new LabError(`The stack ${stack} is not built. Run: ${LAB} up --stack ${stack}`);
  const disks = args.map((name) => diskOf(state, stack, name));
  const each = (flag: string, urns: string[]): string[] => [...new Set(urns)].flatMap((urn) => [flag, urn]);

  if (disks.length && !disks.some(({ holdsCluster }) => holdsCluster)) {
    await confirm(invocation, `The disk of ${args.join(" and ")} is lost.`);
    // This also applies the stack's other changes, so Pulumi shows them and asks again.
    return bringUp(
      {
        ...invocation,
        args: [
          ...(yes ? ["--yes"] : []),
          ...each(
            "--replace",
            disks.map(({ urn }) => urn),
          ),
        ],
      },
      blueprint,
      disks.flatMap(({ node }) => node ?? []),
    );
  }

  // A new master is a new cluster, in which the workers' certificates are worth nothing.
  await confirm(invocation, "Every node loses its disk, and the cluster is installed anew with new keys.");
  const doomed = state.resources.filter(({ lab }) => !disks.length || disks.some((disk) => disk.lab === lab));
  say("Checking that the lab can be built again, before anything is destroyed");
  await installPrograms(blueprint);
  await pulumi.quietly(
    [
      "preview",
      ...each(
        "--replace",
        doomed.map(({ urn }) => urn),
      ),
    ],
    labVariables(blueprint.plan),
  );
  await wake(state.uris);
  // Whatever else the user's program has made stays, unless it lives in the cluster.
  // Not by --target, with which Pulumi 3.248 closes the Kubernetes provider and then calls it.
  const kept = each(
    "--exclude",
    survivors(
      state,
      doomed.map(({ lab }) => lab),
    ),
  );
  if (await pulumi.verb("destroy", {}, ["--yes", "--skip-preview", ...kept])) {
    await bringUp({ ...invocation, args: yes ? ["--yes"] : [] }, blueprint);
  }
}

export default function rebuild(invocation: Invocation): Promise<void> {
  readBlueprint(invocation);
  return exclusively(invocation, () => rebuildNodes(invocation));
}
