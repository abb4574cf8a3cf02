/** Inventory variables that have no effect on what is installed, so that a change to one runs no playbook again. */
import type { Plan } from "../config/plan";
import { isTrue } from "./inventory";

/** These only say how Ansible gets to a node. `ansible_service_broker_*` is OKD's, and does count. */
export const ACCESS = [
  /^ansible_(ssh_)?(host|port|user|pass|password|private_key_file)$/,
  /^ansible_ssh_(common_|extra_)?args$/,
  /^ansible_(become|sudo)(_user|_method)?$/,
  /^ansible_(connection|python_interpreter)$/,
];

const OKD = [
  // They are for inventory groups that the lab lacks.
  /^openshift_storage_(nfs|glusterfs)_/,
  /^glusterfs_devices$/,
  // They are from an installer before 3.11.
  /^openshift_hosted_(logging|loggingops|metrics)_/,
  // Each node has its own, which wins.
  /^openshift_node_group_name$/,
];

/** Patterns for the idle variables' names, as text, since a resource's input cannot be a RegExp. */
export function idleVariables({ distribution, install, sources }: Plan): string[] {
  const patterns = [...ACCESS];
  if (distribution === "okd") {
    patterns.push(...OKD);
    const isManaged = isTrue(install.variables.openshift_master_manage_htpasswd);
    if (!isManaged) patterns.push(/^openshift_master_htpasswd_(users|file)$/);
  } else if (!sources.installer) {
    // The user's own playbooks may mean anything by a variable, but ours for kubeadm read none of OKD's.
    patterns.push(/^(openshift|osm)_/);
  }
  return patterns.map(({ source }) => source);
}
