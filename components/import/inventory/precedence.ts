/** Gives each host its variables, in Ansible's order of precedence. A later value replaces an earlier one whole. */
import { join } from "node:path";
import { UsageError } from "../../../common/errors";
import type { Draft, VariableMap } from "./draft";
import type { Files } from "./files";
import { MIB, MOST_MIB_OF_A_HOST } from "./limits";
import { Lineage } from "./lineage";
import type { InventoryHost } from "./model";
import { VariableFiles } from "./variable-files";

/** Ansible sets these itself, whatever an inventory says. */
const ANSIBLES_OWN = [
  ...["ansible_diff_mode", "ansible_facts", "ansible_forks", "ansible_inventory_sources", "ansible_limit"],
  ...["ansible_playbook_python", "ansible_run_tags", "ansible_skip_tags", "ansible_verbosity", "ansible_version"],
  ...["inventory_dir", "inventory_file", "inventory_hostname", "inventory_hostname_short"],
  ...["groups", "group_names", "omit", "playbook_dir"],
];

function merge(layers: VariableMap[], host: string, draft: Draft): Pick<InventoryHost, "variables" | "unsafe"> {
  const merged: VariableMap = new Map();
  for (const layer of layers) {
    draft.count(layer.size);
    for (const [name, variable] of layer) merged.set(name, variable);
  }
  for (const name of ANSIBLES_OWN) merged.delete(name);
  const values: [string, unknown][] = [];
  const unsafe: string[] = [];
  let size = 0;
  for (const [name, variable] of merged) {
    values.push([name, variable.value]);
    if (variable.unsafe) unsafe.push(name);
    size += variable.size;
  }
  if (size > MOST_MIB_OF_A_HOST * MIB) {
    throw new UsageError(
      `${draft.path} gives ${host} variables over the limit of ${MOST_MIB_OF_A_HOST} MiB. Remove the largest.`,
    );
  }
  return { variables: Object.fromEntries(values), unsafe };
}

/** `folder` is where group_vars and host_vars are. */
export function resolveHosts(draft: Draft, folder: string, files: Files): Map<string, InventoryHost> {
  const lineage = new Lineage(draft);
  const groupFiles = new VariableFiles(join(folder, "group_vars"), files);
  const hostFiles = new VariableFiles(join(folder, "host_vars"), files);
  const hosts = new Map<string, InventoryHost>();
  for (const [name, host] of draft.hosts) {
    const groups = lineage.groupsOf(host);
    const layers = [
      draft.all.variables,
      ...groups.map((group) => group.variables),
      // So even group_vars/all wins over what the inventory's own file says of the deepest group.
      groupFiles.of("all"),
      ...groups.map((group) => groupFiles.of(group.name)),
      host.variables,
      hostFiles.of(name),
    ];
    const names = groups.filter((group) => group !== draft.ungrouped).map((group) => group.name);
    hosts.set(name, { name, groups: names, ...merge(layers, name, draft) });
  }
  return hosts;
}
