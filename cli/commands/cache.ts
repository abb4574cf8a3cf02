import { LabError, UsageError } from "../../common/errors";
import { libvirtName } from "../../common/node";
import { cachePath } from "../../common/paths";
import { requirementsOf } from "../../components/distributions/requirements";
import { type Entry, listEntries, prune, whyUsageIsUnknown } from "../../provider/cache/prune";
import { allEntriesOf, builtLabs, type CacheUser } from "../../provider/cache/usage";
import { readDecrypted } from "../config";
import { confirm } from "../confirm";
import { type Invocation, warn } from "../invocation";
import { projectName, stackFileIn, stacksIn } from "../project";
import { builtArtefacts } from "../setup/built";
import { OFFICIAL_ARTEFACTS } from "../setup/official";
import { table } from "../table";

async function stackUser(invocation: Invocation, stack: string): Promise<CacheUser> {
  try {
    const blueprint = await readDecrypted({ ...invocation, stack });
    const requirements = requirementsOf(blueprint, libvirtName(projectName(), stack));
    return { name: requirements.name, entries: allEntriesOf(requirements) };
  } catch (error) {
    if (!(error instanceof LabError)) throw error;
    const file = stackFileIn(".", stack);
    return { name: file, unreadable: `Correct ${file}, or move it out of the project. ${error.message}` };
  }
}

/** Built labs of any project, this project's stacks whether built or not, and Pulumi. */
async function findCacheUsers(invocation: Invocation): Promise<CacheUser[]> {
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

async function list(invocation: Invocation): Promise<void> {
  const users = await findCacheUsers(invocation);
  const warning = whyUsageIsUnknown(users);
  if (warning) warn(warning);
  const entries = await listEntries(users);
  if (invocation.json) return console.log(JSON.stringify({ folder: cachePath(), entries }, null, 2));
  console.log(entries.length ? show(entries) : `${cachePath()} is empty.`);
}

export default async function cache(invocation: Invocation): Promise<void> {
  if (invocation.args[0] === "list") return list(invocation);
  if (invocation.json) throw new UsageError("--json is for cache list only.");
  const ask = (unused: Entry[]): Promise<void> => {
    console.log(show(unused));
    const effect = `These ${unused.length} entries are removed, and their sources may no longer have them.`;
    return confirm(invocation, effect);
  };
  const removed = await prune(() => findCacheUsers(invocation), ask);
  console.log(removed === undefined ? "All that the cache has is in use." : `Removed ${removed} entries.`);
}
