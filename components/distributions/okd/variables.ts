import { isCidr, overlap } from "../../../common/addresses";
import type { Problem } from "../../../common/errors";
import { dnsName, foreignNames } from "../../config/cluster-names";
import { labExemptions, nodeProxy } from "../../config/lab-proxy";
import { hasRegistryOnLabNfs, type Plan, withRole } from "../../config/plan";
import { PROXY_CA_FILE } from "../distribution";
import { isTrue, variableProblem } from "../inventory";
import { frontOf } from "./shape";

export const USER = "centos";
export const DNSMASQ_FILE = "/opt/okd-lab/dnsmasq.conf";
export const BROKER_IMAGE = "docker.io/ansibleplaybookbundle/origin-ansible-service-broker:v3.11";
export const OAUTH_PROXY_IMAGE = "docker.io/openshift/oauth-proxy:v1.1.0";

export const METRICS = "openshift_metrics_install_metrics";
export const LOGGING = "openshift_logging_install_logging";
export const DOCKER_DISK = "container_runtime_docker_storage_setup_device";

const FOR_LOGGING = {
  // The installer would look for this image on quay.io, where it was never published.
  // https://github.com/openshift/openshift-ansible/issues/12290
  openshift_logging_elasticsearch_proxy_image: OAUTH_PROXY_IMAGE,
  openshift_logging_kibana_proxy_image: OAUTH_PROXY_IMAGE,
  // The installer has no default for it, and says so only when the cluster is built.
  openshift_logging_es_nodeselector: { "node-role.kubernetes.io/infra": "true" },
  // The installer's default is more than a whole node of the lab has, so the pod would stay pending.
  openshift_logging_es_memory_limit: "2Gi",
};

export function installerKeepsPasswords(plan: Plan): boolean {
  return isTrue(plan.install.variables.openshift_master_manage_htpasswd);
}

/** The user's variables, but for those whose work the lab does itself. */
export function forInstaller(plan: Plan, given: Record<string, unknown>): Record<string, unknown> {
  const isDoneByLab = ([name, value]: [string, unknown]): boolean => {
    if (/^openshift_master_htpasswd_(users|file)$/.test(name)) return !installerKeepsPasswords(plan);
    if (name.startsWith("openshift_hosted_registry_storage_")) return hasRegistryOnLabNfs(plan.install.variables);
    return name === DOCKER_DISK && Boolean(value);
  };
  return Object.fromEntries(Object.entries(given).filter((entry) => !isDoneByLab(entry)));
}

export function variables(plan: Plan): Record<string, unknown> {
  const { components } = plan.install;
  const hasLogging = isTrue(plan.install.variables[LOGGING] ?? components.includes("logging"));
  const [balancer] = withRole(plan, "lb");
  return {
    ansible_ssh_user: USER,
    ansible_become: true,
    openshift_deployment_type: "origin",
    openshift_release: "3.11",
    // With ${version} in it the installer asks for v3.11 and OKD itself for v3.11.0.
    // https://github.com/openshift/openshift-ansible/issues/12276
    oreg_url: "quay.io/openshift/origin-${component}:v3.11",
    openshift_master_default_subdomain: `apps.${plan.domain}`,
    // The routes' wildcard, which a network that we only join cannot be given.
    openshift_node_dnsmasq_additional_config_file: DNSMASQ_FILE,
    // The default provider lets any name and password in.
    openshift_master_identity_providers: [
      { name: "htpasswd_auth", login: true, challenge: true, kind: "HTPasswdPasswordIdentityProvider" },
    ],
    // Otherwise every Master Install empties the file.
    openshift_master_manage_htpasswd: false,
    openshift_master_bootstrap_auto_approve: true,
    openshift_check_min_host_memory_gb: 8,
    // Free space, measured after the preload and again at every rerun.
    openshift_check_min_host_disk_gb: 10,
    // The installer's own repository files and EPEL address point at hosts that are gone.
    openshift_enable_origin_repo: false,
    openshift_epel_rpm_url: "epel-release",
    openshift_hosted_manage_registry_console: false,
    openshift_cluster_monitoring_operator_install: components.includes("monitoring"),
    openshift_enable_service_catalog: components.includes("service-catalog"),
    openshift_metrics_server_install: components.includes("metrics-server"),
    // oreg_url would move the broker to a name under which it was never published.
    ansible_service_broker_image: BROKER_IMAGE,
    ...(balancer && {
      openshift_master_cluster_hostname: balancer.fqdn,
      openshift_master_cluster_public_hostname: balancer.fqdn,
    }),
    ...(hasLogging && FOR_LOGGING),
    ...(components.includes("metrics") && { [METRICS]: true }),
    ...(components.includes("logging") && { [LOGGING]: true }),
    ...forInstaller(plan, plan.install.variables),
  };
}

export function hasPasswordFile(plan: Plan): boolean {
  const providers = JSON.stringify(variables(plan).openshift_master_identity_providers ?? []);
  return providers.includes("HTPasswdPasswordIdentityProvider");
}

/** The checks to skip. They are not in `variables`, since skipping one more is no reason to install again. */
export function disabledChecks(plan: Plan): string[] {
  // The installer takes a list, or one text with commas.
  const given = String(plan.install.variables.openshift_disable_check ?? "").split(",");
  const all = [
    // This check demands the router and registry images on nodes that never run them.
    "docker_image_availability",
    "package_version",
    // This check demands packages that are never installed, which a trimmed mirror lacks, and python-httplib2, which
    // EPEL has replaced, so that no prepared image has it. The lab's own check of the repositories covers the rest.
    "package_availability",
    ...(plan.allowUndersized ? ["memory_availability", "disk_availability"] : []),
    ...given.map((check) => check.trim()).filter(Boolean),
  ];
  return [...new Set(all)];
}

/**
 * These are not in `variables` either, since they follow the workers and may come from the environment.
 * The installer's own exemptions lack the workers' addresses and the routes.
 * https://github.com/openshift/openshift-ansible/issues/11365
 */
export function proxySettings(plan: Plan): Record<string, string> {
  const url = nodeProxy(plan);
  const direct = labExemptions(plan, plan.nodes).join(",");
  return {
    ...(url && { openshift_http_proxy: url, openshift_https_proxy: url, openshift_no_proxy: direct }),
    ...(plan.proxy.caFile && { openshift_additional_ca: PROXY_CA_FILE }),
  };
}

/** The proxy variables of the nodes, and those of builds. */
export const PROXY_VARIABLE = /^openshift_(builddefaults_(git_)?)?(https?|no)_proxy$/;

/** A proxy would take the cluster's names to the real site. So they are exempt from one that the user's variables set too. */
export function noProxy(plan: Plan): Record<string, string> {
  const given = Object.keys(plan.install.variables).filter((name) => PROXY_VARIABLE.test(name));
  const names = foreignNames(plan);
  if (!names.length || !given.length) return {};
  const all = { ...proxySettings(plan), ...plan.install.variables };
  const lists = ["openshift_no_proxy", ...given.filter((name) => name.endsWith("_no_proxy"))];
  return Object.fromEntries(lists.map((name) => [name, [String(all[name] ?? ""), ...names].filter(Boolean).join(",")]));
}

/** A switch, with the installer's default where it is unset. */
export function isOn(plan: Plan, name: string, unset = true): boolean {
  return isTrue(variables(plan)[name] ?? unset);
}

const RANGES = [
  { use: "pod", name: "osm_cluster_network_cidr", unset: "10.128.0.0/14" },
  { use: "service", name: "openshift_portal_net", unset: "172.30.0.0/16" },
];

export function ranges(plan: Plan): Record<string, string> {
  const entries = RANGES.map(({ use, name, unset }) => {
    const given = String(plan.install.variables[name]);
    return [use, isCidr(given) ? given : unset];
  });
  return { ...Object.fromEntries(entries), Docker: "172.17.0.0/16" };
}

/** After the first install the installer ignores a new range, and another plugin breaks the pod network. */
const FIXED = [
  ...RANGES,
  { name: "osm_host_subnet_length", unset: "9" },
  { name: "os_sdn_network_plugin_name", unset: "redhat/openshift-ovs-subnet" },
  { name: "openshift_master_api_port", unset: "8443" },
];

/** The API's certificate and every node's kubeconfig have this name, and a rerun renews neither. */
const API_NAME = "openshift_master_cluster_hostname";

export const FIXED_VARIABLES = FIXED.map(({ name }) => name);

export function fixedSettings(plan: Plan): Record<string, string> {
  const given = plan.install.variables;
  const apiName = dnsName(given[API_NAME]) ?? given[API_NAME];
  const values = {
    ...Object.fromEntries(FIXED.map(({ name, unset }) => [name, given[name] ?? unset])),
    [API_NAME]: apiName && apiName !== frontOf(plan).fqdn ? apiName : "the default",
    [DOCKER_DISK]: given[DOCKER_DISK] || "none",
  };
  const ofMasters = withRole(plan, "master").map(({ name }) => [
    `nodes.${name}.variables.${DOCKER_DISK}`,
    String(plan.nodeVariables[name]?.[DOCKER_DISK] ?? "the default"),
  ]);
  const shared = Object.entries(values).map(([name, value]) => [`install.variables.${name}`, String(value)]);
  return Object.fromEntries([...shared, ...ofMasters]) as Record<string, string>;
}

export function rangeProblems(plan: Plan): Problem[] {
  const all = ranges(plan);
  return RANGES.filter(({ name }) => name in plan.install.variables).flatMap(({ use, name, unset }) => {
    const given = String(plan.install.variables[name]);
    if (!isCidr(given)) return [variableProblem(name, `must be an IPv4 network, such as ${unset}.`)];
    return Object.entries(all)
      .filter(([other, range]) => other !== use && overlap(range, given))
      .map(([other, range]) => variableProblem(name, `overlaps the ${other} range ${range}. Choose another.`));
  });
}
