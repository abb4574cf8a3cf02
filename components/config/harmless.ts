/**
 * Decides what other people may see of a user's config, in a pull request's comment or a support archive. A value is
 * private unless the schema marks its key as shareable, or it belongs to one of the inventory variables below.
 */
import { isMap, type Path } from "../../common/leaves";
import { entryAt } from "./json-schema";

/** Inventory variables have no schema entries. These hold a version, a name, a range, a size or a label. */
const SHAREABLE_VARIABLES = new Set(
  `ansible_user ansible_ssh_user ansible_python_interpreter debug_level
  openshift_node_group_name master_address service_range image_repository kubernetes_version etcd_version coredns_version
  openshift_deployment_type openshift_release openshift_version openshift_image_tag openshift_pkg_version
  oreg_url ansible_service_broker_image openshift_disable_check
  openshift_check_min_host_memory_gb openshift_check_min_host_disk_gb
  openshift_master_default_subdomain openshift_master_cluster_hostname openshift_master_cluster_public_hostname
  openshift_public_hostname openshift_console_hostname openshift_hosted_registry_routehost
  openshift_metrics_hawkular_hostname openshift_logging_kibana_hostname container_runtime_docker_storage_setup_device
  openshift_master_api_port openshift_master_console_port openshift_no_proxy openshift_additional_ca
  osm_cluster_network_cidr osm_host_subnet_length openshift_portal_net os_sdn_network_plugin_name
  osm_default_node_selector openshift_hosted_infra_selector openshift_router_selector openshift_registry_selector
  openshift_hosted_router_selector openshift_hosted_registry_selector openshift_web_console_nodeselector
  openshift_console_nodeselector openshift_cluster_monitoring_operator_node_selector
  openshift_hosted_router_replicas openshift_hosted_registry_replicas openshift_hosted_registry_storage_kind
  openshift_hosted_registry_storage_volume_size openshift_metrics_storage_kind openshift_logging_storage_kind
  openshift_docker_insecure_registries openshift_docker_additional_registries openshift_docker_blocked_registries`.split(
    /\s+/,
  ),
);

/** These values reveal nothing, whichever key they are under. */
const NEUTRAL_VALUE = /^(true|false|none|qemu:\/\/\/(system|session))?$/i;

/** A login, or a URL with more than a host, stays private even under a shareable key. */
const LOGIN_OR_URL_PATH = /:.*@|:\/\/.*[/?#]./s;

/** Whether a key is a plain name. A typo such as `{password:hunter2}` puts a value into a key. */
export function isName(key: PropertyKey): boolean {
  return /^[\w.-]+$/.test(String(key));
}

/** The rest of a path that leads into an inventory variable, from the variable's name on. Otherwise it is empty. */
export function inVariable(path: Path): Path {
  if (path[0] === "install" && (path[1] === "variables" || path[1] === "expressions")) return path.slice(2);
  return path[0] === "nodes" && path[2] === "variables" ? path.slice(3) : [];
}

function hasShareableKey(path: Path): boolean {
  const [name, ...deeper] = inVariable(path);
  if (name === undefined) return entryAt(path).shareable === true;
  return SHAREABLE_VARIABLES.has(String(name)) && deeper.every((key) => typeof key === "number");
}

/** Whether all of this value may be shown. `path` starts at a config key, without its prefix. */
export function isShareable(path: Path, value: unknown): boolean {
  if (value === null || value === undefined) return true;
  if (Array.isArray(value)) return value.every((child, index) => isShareable([...path, index], child));
  if (isMap(value)) {
    // The keys inside a variable are the user's own text, such as the names of accounts.
    if (inVariable(path).length) return false;
    return Object.entries(value).every(([key, child]) => isName(key) && isShareable([...path, key], child));
  }
  return NEUTRAL_VALUE.test(String(value)) || (hasShareableKey(path) && !LOGIN_OR_URL_PATH.test(String(value)));
}

/** What stands in the place of a private value. */
export const SET = "[set]";

function holdsSettings(path: Path, value: unknown): value is Record<string, unknown> {
  return isMap(value) && !inVariable(path).length;
}

/** A copy of some config that says of each private value only that it is set. */
export function withoutPrivate(value: unknown, path: Path = []): unknown {
  if (!holdsSettings(path, value)) return isShareable(path, value) ? value : SET;
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) =>
      isName(key) ? [key, withoutPrivate(child, [...path, key])] : [SET, SET],
    ),
  );
}

/** All text in a private value. Its keys count too, except short words such as `name` and `kind`. */
function allTexts(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(allTexts);
  if (!isMap(value)) return NEUTRAL_VALUE.test(String(value ?? "")) ? [] : [String(value)];
  const keys = Object.keys(value).filter((key) => !/^[a-z]{0,7}$/.test(key));
  return [...keys, ...Object.values(value).flatMap(allTexts)];
}

/** The texts that `withoutPrivate` leaves out, which a log or a message may repeat. */
export function privateTexts(value: unknown, path: Path = []): string[] {
  if (!holdsSettings(path, value)) return isShareable(path, value) ? [] : allTexts(value);
  return Object.entries(value).flatMap(([key, child]) =>
    isName(key) ? privateTexts(child, [...path, key]) : [key, ...allTexts(child)],
  );
}
