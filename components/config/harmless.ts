/**
 * What of a user's config other people may see, in a pull request's comment or a support archive. This is the only list:
 * whatever it does not name is private, and so is every key that is added to the schema and not here.
 */
import { isMap } from "../../common/is-map";
import type { Path } from "../../common/leaves";

/** Names, addresses, sizes and paths. A `*` stands for a node's name or a place in a list. */
const KEYS = new Set(
  `distribution kubernetesVersion domain adminUser storagePath preparedImages allowUndersized extraImages.*
  network.cidr network.existing network.mode network.bridge network.gateway network.dns
  machine.cpus machine.memory machine.disk
  nodes.*.role nodes.*.address nodes.*.cpus nodes.*.memory nodes.*.disk
  install.attempts install.components.* sources.guestImageSha256 proxy.noProxy proxy.noProxy.* proxy.caFile
  addons.etcd.size addons.etcd.version addons.etcd.operatorVersion
  addons.nfs.server addons.nfs.path addons.nfs.provisioner addons.nfs.volumes addons.nfs.registry
  addons.registry.url addons.registry.images.* addons.registry.caFile
  addons.kubesphere.registry addons.kubesphere.archive`.split(/\s+/),
);

/** Inventory variables that hold a version, a name, a range, a size or a label. */
const VARIABLES = new Set(
  `ansible_user ansible_ssh_user ansible_python_interpreter debug_level
  openshift_node_group_name master_address service_range image_repository kubernetes_version etcd_version coredns_version
  openshift_deployment_type openshift_release openshift_version openshift_image_tag openshift_pkg_version
  oreg_url ansible_service_broker_image openshift_disable_check
  openshift_check_min_host_memory_gb openshift_check_min_host_disk_gb
  openshift_master_default_subdomain openshift_master_cluster_hostname openshift_master_cluster_public_hostname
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

/** These say nothing about their user, under any key. */
const VALUES = /^(true|false|none|qemu:\/\/\/(system|session))?$/i;

/** A login, or a URL with more than a host. Under a harmless key either is a slip, which stays private. */
const SLIP = /:.*@|:\/\/.*[/?#]./s;

/** Whether a key is a plain name. A slip such as `{password:hunter2}` makes a key that is none. */
export function isName(key: PropertyKey): boolean {
  return /^[\w.-]+$/.test(String(key));
}

/** The rest of a path that leads into an inventory variable, from the variable's name on. Otherwise it is empty. */
export function inVariable(path: Path): Path {
  if (path[0] === "install" && path[1] === "variables") return path.slice(2);
  return path[0] === "nodes" && path[2] === "variables" ? path.slice(3) : [];
}

function isListed(path: Path): boolean {
  const [name, ...deeper] = inVariable(path);
  if (name !== undefined) return VARIABLES.has(String(name)) && deeper.every((key) => typeof key === "number");
  const [first] = path;
  const general = path.map((key, depth) => (typeof key === "number" || (first === "nodes" && depth === 1) ? "*" : key));
  return KEYS.has(general.join("."));
}

/** Whether all of this value may be shown. `path` starts at a config key, without its prefix. */
export function isHarmless(path: Path, value: unknown): boolean {
  if (value === null || value === undefined) return true;
  if (Array.isArray(value)) return value.every((child, index) => isHarmless([...path, index], child));
  if (isMap(value)) {
    // The keys inside a variable are the user's own text, such as the names of accounts.
    if (inVariable(path).length) return false;
    return Object.entries(value).every(([key, child]) => isName(key) && isHarmless([...path, key], child));
  }
  return VALUES.test(String(value)) || (isListed(path) && !SLIP.test(String(value)));
}

/** What stands in the place of a private value. */
export const SET = "[set]";

function holdsSettings(path: Path, value: unknown): value is Record<string, unknown> {
  return isMap(value) && !inVariable(path).length;
}

/** A copy of some config that says of each private value only that it is set. */
export function shareable(value: unknown, path: Path = []): unknown {
  if (!holdsSettings(path, value)) return isHarmless(path, value) ? value : SET;
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => (isName(key) ? [key, shareable(child, [...path, key])] : [SET, SET])),
  );
}

/** All text in a private value. Its keys count too, but for short words such as `name` and `kind`. */
function allTexts(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(allTexts);
  if (!isMap(value)) return VALUES.test(String(value ?? "")) ? [] : [String(value)];
  const keys = Object.keys(value).filter((key) => !/^[a-z]{0,7}$/.test(key));
  return [...keys, ...Object.values(value).flatMap(allTexts)];
}

/** The texts that `shareable` leaves out, which a log or a message may repeat. */
export function privateTexts(value: unknown, path: Path = []): string[] {
  if (!holdsSettings(path, value)) return isHarmless(path, value) ? [] : allTexts(value);
  return Object.entries(value).flatMap(([key, child]) =>
    isName(key) ? privateTexts(child, [...path, key]) : [key, ...allTexts(child)],
  );
}
