import { existsSync } from "node:fs";
import { endUse } from "../../host/artefacts/usage";
import { privateExists, privateUri, removePrivateIfIdle } from "../../host/hypervisor";
import { type FoundLab, labsOn, removeLab } from "../../host/libvirt/labs";
import { LAB } from "../../plan/command";
import { LabError, UsageError } from "../../plan/errors";
import { libvirtName } from "../../plan/plan";
import { libvirtUri } from "../../plan/schema";
import { confirm } from "../confirm";
import { chooseUris, defaultUri, wake } from "../hypervisor";
import { type Invocation, readBlueprint, stackFile } from "../invocation";
import { projectName, stacksIn } from "../project";
import { Pulumi } from "../pulumi";
import { exclusively } from "../stack-lock";
import { table } from "../table";

/** Those that are named, or else the stack file's, if there is one. */
async function hypervisors(invocation: Invocation): Promise<string[]> {
  const { uri: named } = invocation;
  const [wrong] = named?.flatMap((uri) => libvirtUri.safeParse(uri).error?.issues ?? []) ?? [];
  if (wrong) throw new UsageError(`--uri ${wrong.message}.`);
  const all =
    named ?? (existsSync(stackFile(invocation)) ? chooseUris(readBlueprint(invocation).plan) : [defaultUri({})]);
  const uris = all.filter((uri) => uri !== privateUri() || privateExists());
  await wake(uris);
  return uris;
}

/** A lab that a stack of this project still has is for `destroy`, which keeps the state true. */
async function remove(invocation: Invocation, { name, owner }: FoundLab, parts: FoundLab[]): Promise<void> {
  // A Lab of the user's own program has its name after the stack's.
  const stacks = stacksIn(".").filter((each) => `${name}-`.startsWith(`${libvirtName(projectName(), each)}-`));
  for (const stack of Pulumi.mayHaveRun() ? stacks : []) {
    const its = { ...invocation, stack };
    const state = await exclusively(its, async () => (await Pulumi.for(its)).state());
    if ([state?.pool, ...(state?.machines ?? [])].some((each) => each?.owner === owner)) {
      throw new LabError(`${name} has its state here. Run: ${LAB} destroy --stack ${stack}`);
    }
  }
  const count = parts.flatMap(({ machines }) => machines).length;
  await confirm(invocation, `${name} loses its ${count} VMs, with their disks and snapshots.`);
  for (const part of parts) await removeLab(part).then(() => endUse(part));
  await removePrivateIfIdle();
  console.log(`Removed ${name}.`);
}

export default async function list(invocation: Invocation): Promise<void> {
  const uris = await hypervisors(invocation);
  const labs = (await Promise.all(uris.map(labsOn))).flat();
  const wanted = invocation.remove;
  if (wanted !== undefined) {
    const parts = labs.filter(({ name, owner }) => wanted === name || wanted === owner);
    const [first] = parts;
    if (first && parts.every(({ owner }) => owner === first.owner)) return remove(invocation, first, parts);
    throw new UsageError(
      `${first ? "Several labs are" : "No lab is"} called ${wanted}. Give a name or an id from: ${LAB} list`,
    );
  }
  if (invocation.json) {
    return console.log(JSON.stringify({ labs: labs.map(({ owner, ...lab }) => ({ id: owner, ...lab })) }, null, 2));
  }
  if (!labs.length) return console.log(`There is no lab on ${uris.join(" or ") || "this host"}.`);
  const rows = labs.map(({ name, owner, machines, cidr = "", uri }) => [
    name,
    owner,
    `${machines.filter(({ running }) => running).length} of ${machines.length}`,
    cidr,
    uri === privateUri() ? "private" : uri,
  ]);
  console.log(table([["LAB", "ID", "RUNNING", "RANGE", "HYPERVISOR"], ...rows]));
}
