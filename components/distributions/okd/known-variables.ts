/** The variables whose values the lab itself reads. Such a value cannot be an expression, and is the same for every node. */
import { isMap, textsOf } from "../../../common/leaves";
import { API_NAMES, ROUTE_NAMES } from "../../config/cluster-names";
import type { KnownVariable } from "../distribution";
import { IMAGE_SWITCHES } from "./images";
import { PHASE_SWITCHES } from "./phases";
import { isJudgedByValue } from "./variable-rules";
import { DOCKER_DISK, FIXED_VARIABLES, PROXY_VARIABLE } from "./variables";

const OF_CLUSTER = [
  ...IMAGE_SWITCHES,
  ...PHASE_SWITCHES,
  ...FIXED_VARIABLES,
  ...API_NAMES,
  "oreg_url",
  "openshift_master_default_subdomain",
  "openshift_disable_check",
  "openshift_check_min_host_disk_gb",
  "openshift_master_manage_htpasswd",
  "openshift_master_htpasswd_users",
  "openshift_hosted_registry_storage_kind",
  "openshift_hosted_registry_replicas",
  "openshift_hosted_router_replicas",
  "openshift_docker_hosted_registry_insecure",
];

const OF_NODE = ["openshift_public_hostname", DOCKER_DISK, "container_runtime_extra_storage"];

/** Of each entry in these lists, the lab reads only some fields. */
const FIELDS = new Map([
  ["openshift_master_identity_providers", ["kind", "insecure"]],
  ["openshift_node_groups", ["name", "labels"]],
]);

/** A route under the cluster's wildcard needs no name of its own. */
const UNDER_WILDCARD = /\.\{\{\s*openshift_master_default_subdomain\s*\}\}$/;

function fieldsOf(list: unknown, fields: string[]): unknown {
  if (!Array.isArray(list)) return list;
  return list.map((entry: unknown) => (isMap(entry) ? fields.map((field) => entry[field]) : entry));
}

export function knownVariable(name: string, value: unknown): KnownVariable | undefined {
  const fields = FIELDS.get(name);
  if (fields) return { part: fieldsOf(value, fields), isOfCluster: true };
  if (ROUTE_NAMES.includes(name)) {
    return { part: textsOf(value).filter((text) => !UNDER_WILDCARD.test(text)), isOfCluster: true };
  }
  // The lab finds this file by its path, in which `{{ inventory_dir }}` is welcome.
  if (name === "openshift_master_htpasswd_file") return { part: [], isOfCluster: true };
  // The lab adds the cluster's names to the exemptions, which needs no knowledge of the others.
  if (PROXY_VARIABLE.test(name)) return { part: [], isOfCluster: true };
  if (OF_NODE.includes(name)) return { part: value, isOfCluster: false };
  if (OF_CLUSTER.includes(name)) return { part: value, isOfCluster: true };
  return isJudgedByValue(name) ? { part: value, isOfCluster: false } : undefined;
}
