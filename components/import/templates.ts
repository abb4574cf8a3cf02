/** Decides which templates Ansible may evaluate in the lab. */
import { isDeepStrictEqual } from "node:util";
import type { Leaf } from "../../common/leaves";
import { knownVariable } from "../distributions/okd/known-variables";
import { type Draft, dropWhere, scopesOf } from "./draft";
import type { HostValues } from "./host-values";
import type { Variables } from "./inventory/model";
import { hasTemplate, isTemplate, readTemplate, referencesIn } from "./jinja";

/** Ansible, the installer or the lab defines these. */
const ALWAYS_THERE = [
  /^(inventory_hostname(_short)?|group_names|omit|groups\.(all|OSEv3|masters|etcd|nodes))$/,
  /^ansible_(fqdn|hostname|nodename|domain|default_ipv4|eth0|processor_\w+|memtotal_mb|architecture|distribution\w*)$/,
  /^openshift(_(release|deployment_type|master_default_subdomain|hosted_router_registryurl))?$/,
];

/** The lab reads such a variable itself to make its plan, so it needs the value. */
function isReadByLab(name: string, value: unknown): boolean {
  return knownVariable(name, value) !== undefined || /selectors?$|_port$|^openshift_hosted_routers$/.test(name);
}

function refersToItself(name: string, variables: Variables): boolean {
  const reached = new Set(referencesIn(variables[name]));
  for (const each of reached) for (const next of referencesIn(variables[each])) reached.add(next);
  return reached.has(name);
}

function reasonToDrop(
  { path, value }: Leaf,
  scope: Variables,
  { shared }: Draft,
  master: HostValues,
): string | undefined {
  if (!isTemplate(value)) return undefined;
  const name = String(path[0]);
  const { references, hasFallback, danger } = readTemplate(String(value));
  if (danger) return `Its template ${danger}. Set the value yourself if the lab needs it.`;
  if (scope !== shared) return "It is a template for one node, and the lab evaluates only those of the whole cluster.";
  if (refersToItself(name, shared)) return "Its template refers to itself.";
  const missing = references.find((each) => {
    if (Object.hasOwn(shared, each) || ALWAYS_THERE.some((pattern) => pattern.test(each))) return false;
    const leadsElsewhere = /^(hostvars|vars|inventory_dir|inventory_file|playbook_dir|groups\..*)$/.test(each);
    return leadsElsewhere || Object.hasOwn(master.host.variables, each) || !hasFallback;
  });
  return missing && `Its template refers to ${missing}, which the lab does not have.`;
}

/** Drops the templates that are not known to be harmless. */
export function dropDangerousTemplates(draft: Draft, master: HostValues): void {
  dropWhere(draft, (leaf, scope) =>
    isTemplate(leaf.value) && readTemplate(String(leaf.value)).danger
      ? reasonToDrop(leaf, scope, draft, master)
      : undefined,
  );
}

/** Drops the templates that cannot work in the lab, and then those that refer to them. `isOurs` knows the import's own. */
export function dropBrokenTemplates(draft: Draft, master: HostValues, isOurs: (value: unknown) => boolean): void {
  const reasonFor = (leaf: Leaf, scope: Variables): string | undefined =>
    isOurs(leaf.value) && scope === draft.shared ? undefined : reasonToDrop(leaf, scope, draft, master);
  while (dropWhere(draft, reasonFor));
}

/** The variables were judged with their references filled in. Those that came through whole get their templates back. */
export function restoreTemplates(draft: Draft, hosts: HostValues[]): void {
  const { shared, notes } = draft;
  const [master] = hosts;
  const whole = new Set(Object.keys(shared).filter((name) => isDeepStrictEqual(shared[name], master?.filled(name))));
  for (const name of new Set(scopesOf(draft).flatMap(Object.keys))) {
    const wasFilled = (values: HostValues): boolean =>
      hasTemplate(values.host.variables[name]) && !isDeepStrictEqual(values.written(name), values.filled(name));
    if (!hosts.some(wasFilled)) continue;
    const written = master?.written(name);
    const references = referencesIn(written);
    const isHarmless = references.every((each) => whole.has(each)) && !hasTemplate(shared[name]);
    if (whole.has(name) && isHarmless && !isReadByLab(name, written)) shared[name] = written;
    else notes.changed(name, "Its references to other variables are filled in.");
  }
}
