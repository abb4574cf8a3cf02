/** The real `ansible-inventory` and our reader, each brought into one form that can be compared. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { isMap } from "../../common/leaves";
import { readInventory } from "../../components/import/inventory";

interface Listing {
  groups: Record<string, { hosts: string[]; children: string[] }>;
  hosts: Record<string, { groups: string[]; variables: Record<string, unknown>; unsafe: string[] }>;
}

const sorted = (names: Iterable<string>) => [...names].sort();

/** Ansible leaves out an empty group, and the hosts of `all`. */
export function ourListing(path: string): Listing {
  const inventory = readInventory(path);
  const groups = [...inventory.groups]
    .map(([name, { hosts, children }]) => ({ name, hosts: name === "all" ? [] : hosts, children }))
    .filter(({ hosts, children }) => hosts.length + children.length > 0)
    .map(({ name, hosts, children }) => [name, { hosts: sorted(hosts), children: sorted(children) }]);
  const hosts = [...inventory.hosts].map(([name, { groups, variables, unsafe }]) => [
    name,
    { groups: sorted(groups), variables, unsafe: sorted(unsafe) },
  ]);
  return { groups: Object.fromEntries(groups), hosts: Object.fromEntries(hosts) };
}

/** Only the plugins for files are on, so that no inventory is ever run. The empty folder has no group_vars. */
function list(ansible: string, path: string, flags: string[]) {
  const home = mkdtempSync(join(tmpdir(), "okd-lab-judge-"));
  const env = {
    HOME: home,
    LC_ALL: "C.UTF-8",
    ANSIBLE_INVENTORY_ENABLED: "yaml,ini",
    ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED: "true",
  };
  const args = ["-i", resolve(path), "--list", ...flags];
  const result = spawnSync(join(ansible, "bin/ansible-inventory"), args, { cwd: home, env, maxBuffer: 2 ** 28 });
  rmSync(home, { recursive: true });
  if (result.status !== 0) throw new Error(`Ansible refuses ${path}: ${result.error ?? result.stderr}`);
  return result.stdout.toString();
}

/** What people are told to save from a dynamic inventory. */
export const ansiblesYaml = (ansible: string, path: string) => list(ansible, path, ["-y"]);

/** JSON.parse would round a long whole number, which our model holds as its digits. */
function quoteLongNumbers(json: string) {
  return json.replace(/(?<= )-?\d{16,}(?=,? ?$)/gm, (digits) =>
    Number.isSafeInteger(+digits) ? digits : `"${digits}"`,
  );
}

const isUnsafe = (value: unknown): boolean =>
  typeof value === "object" && value !== null && ("__ansible_unsafe" in value || Object.values(value).some(isUnsafe));

export function ansiblesListing(ansible: string, path: string): Listing {
  const json = quoteLongNumbers(list(ansible, path, []));
  const marked = JSON.parse(json)._meta.hostvars;
  const { _meta, ...listed } = JSON.parse(json, (_key, value) =>
    isMap(value) && "__ansible_unsafe" in value ? value.__ansible_unsafe : value,
  );
  const groups = Object.entries<{ hosts?: string[]; children?: string[] }>(listed).map(
    ([name, { hosts = [], children = [] }]) => [name, { hosts: sorted(hosts), children: sorted(children) }] as const,
  );
  const byName = new Map(groups);
  const holds = (name: string, host: string): boolean => {
    const group = byName.get(name);
    return !!group && (group.hosts.includes(host) || group.children.some((child) => holds(child, host)));
  };
  const named = [...byName.keys()].filter((name) => name !== "all" && name !== "ungrouped");
  const hosts = [...new Set(groups.flatMap(([, group]) => group.hosts))].map((host) => [
    host,
    {
      groups: sorted(named.filter((name) => holds(name, host))),
      variables: _meta.hostvars[host] ?? {},
      unsafe: sorted(Object.keys(marked[host] ?? {}).filter((name) => isUnsafe(marked[host][name]))),
    },
  ]);
  return { groups: Object.fromEntries(groups), hosts: Object.fromEntries(hosts) };
}
