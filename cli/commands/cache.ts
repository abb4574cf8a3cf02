import { UsageError } from "../../common/errors";
import { cachePath } from "../../common/paths";
import { type Entry, listEntries, prune, whyUsageIsUnknown } from "../../provider/cache/prune";
import { findCacheUsers } from "../cache-users";
import { confirm } from "../confirm";
import { type Invocation, warn } from "../invocation";
import { table } from "../table";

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
    return confirm(
      invocation,
      `These ${unused.length} entries are removed, and their sources may no longer have them.`,
    );
  };
  const removed = await prune(() => findCacheUsers(invocation), ask);
  console.log(removed === undefined ? "All that the cache has is in use." : `Removed ${removed} entries.`);
}
