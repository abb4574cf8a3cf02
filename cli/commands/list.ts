import { existsSync } from "node:fs";
import { UsageError } from "../../common/errors";
import { libvirtUri } from "../../components/config/schema";
import { labsOn } from "../../provider/libvirt/labs";
import { privateExists, privateUri } from "../../provider/libvirt/private-daemon";
import { readDecrypted } from "../config";
import { type Invocation, stackFile } from "../invocation";
import { chooseUris, defaultUri, startPrivateIfUsed } from "../setup/hypervisor";
import { recordedHypervisors, removeStatelessLab } from "../setup/stateless-lab";
import { table } from "../table";

/** The stack file's hypervisors, or the default one. A lab that is to be removed is looked for where its state has it. */
async function usualHypervisors(invocation: Invocation): Promise<string[]> {
  const recorded = invocation.remove ? recordedHypervisors(invocation.remove) : [];
  if (recorded.length) return recorded;
  if (!existsSync(stackFile(invocation))) return [defaultUri({})];
  return chooseUris((await readDecrypted(invocation)).plan);
}

export default async function list(invocation: Invocation): Promise<void> {
  for (const uri of invocation.uri ?? []) {
    const problem = libvirtUri.safeParse(uri).error?.issues[0];
    if (problem) throw new UsageError(`--uri ${problem.message}.`);
  }
  const all = invocation.uri ?? (await usualHypervisors(invocation));
  const uris = all.filter((uri) => uri !== privateUri() || privateExists());
  await startPrivateIfUsed(uris);
  const labs = (await Promise.all(uris.map(labsOn))).flat();
  if (invocation.remove !== undefined) return removeStatelessLab(invocation, invocation.remove, labs);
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
