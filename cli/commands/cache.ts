import { LabError, UsageError } from "../../common/errors";
import { libvirtName } from "../../common/node";
import { cachePath } from "../../common/paths";
import { requirementsOf } from "../../components/distributions/requirements";
import { type Entry, listEntries, removeEntries } from "../../provider/cache/prune";
import { allEntriesOf, builtLabs, type User } from "../../provider/cache/usage";
import { readDecrypted } from "../config";
import { confirm } from "../confirm";
import { type Invocation, warn } from "../invocation";
import { projectName, stackFileIn, stacksIn } from "../project";
import { builtArtefacts } from "../setup/built";
import { OFFICIAL_ARTEFACTS } from "../setup/official";
import { table } from "../table";

async function stackUser(invocation: Invocation, stack: string): Promise<User> {
  try {
    const needs = requirementsOf(await readDecrypted({ ...invocation, stack }), libvirtName(projectName(), stack));
    return { name: needs.name, entries: allEntriesOf(needs) };
  } catch (error) {
    if (!(error instanceof LabError)) throw error;
    const file = stackFileIn(".", stack);
    return { name: file, unreadable: `Correct ${file}, or move it out of the project. ${error.message}` };
  }
}

/** Built labs of any project, this project's stacks whether built or not, and Pulumi. */
async function findUsers(invocation: Invocation): Promise<User[]> {
  const users = builtLabs();
  for (const stack of stacksIn(".")) users.push(await stackUser(invocation, stack));
  const pulumi = allEntriesOf({ artefacts: [...builtArtefacts(), ...OFFICIAL_ARTEFACTS], images: [] });
  return [...users, { name: "Pulumi", entries: pulumi }];
}

const mib = (bytes: number): string => `${Math.ceil(bytes / 2 ** 20)} MiB`;

function show(entries: Entry[]): string {
  const rows = entries.map(({ name, bytes, usedBy }) => [name, mib(bytes), usedBy.join(", ") || "nothing"]);
  return table([["ENTRY", "SIZE", "USED BY"], ...rows]);
}

export default async function cache(invocation: Invocation): Promise<void> {
  const { args, json } = invocation;
  if (json && args[0] !== "list") throw new UsageError("--json is for cache list only.");
  const users = await findUsers(invocation);
  const doubts = users.flatMap((user) => ("unreadable" in user ? user.unreadable : []));
  if (doubts.length) {
    const message = ["There is no telling which entries are unused, so prune removes none.", ...doubts].join("\n");
    if (args[0] !== "list") throw new LabError(message);
    warn(message);
  }
  const entries = await listEntries(users);
  if (json) return console.log(JSON.stringify({ folder: cachePath(), entries }, null, 2));
  if (args[0] === "list") return console.log(entries.length ? show(entries) : `${cachePath()} is empty.`);

  const unused = entries.filter(({ usedBy }) => !usedBy.length);
  if (!unused.length) return console.log("All that the cache has is in use.");
  console.log(show(unused));
  await confirm(invocation, `These ${unused.length} entries are removed, and their sources may no longer have them.`);
  // A lab may have been started while the question stood.
  const stillUnused = (await listEntries(await findUsers(invocation))).filter(
    ({ entry, usedBy }) => !usedBy.length && unused.some((each) => each.entry === entry),
  );
  console.log(`Removed ${(await removeEntries(stillUnused)).length} entries.`);
}
