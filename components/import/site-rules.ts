/** The variables that belong to the production site, by their names. What one holds is judged in site-addresses.ts. */
import { isMap, type Leaf, valueAt } from "../../common/leaves";
import { isTrue } from "../distributions/inventory";
import { type Draft, dropWhere, GROUPS, scopesOf, take } from "./draft";
import type { Variables } from "./inventory/model";

interface Rule {
  names: RegExp[];
  /** `changed` where the lab puts something of its own in the variable's place. */
  action: "changed" | "dropped";
  reason: string;
  /** Which values it is for. Without this, it is for all. */
  when?(value: unknown, draft: Draft): boolean;
}

const replaced = (reason: string, ...names: RegExp[]): Rule => ({ names, action: "changed", reason });
const dropped = (reason: string, ...names: RegExp[]): Rule => ({ names, action: "dropped", reason });

const CLOUD = "It belongs to a cloud's account, which the lab must not touch.";
const SIZED = "It is sized for production's machines, so the lab uses its own default.";
const CRIO = "The lab's nodes run Docker, which has their preloaded images.";
const FOREIGN_NETWORKS = /^openshift_use_(nuage|contiv|kuryr|nsx|aci|contrail)$/;

function hasForeignNetwork({ shared }: Draft): boolean {
  return Object.keys(shared).some((name) => FOREIGN_NETWORKS.test(name) && isTrue(shared[name]));
}

/** The first rule that matches counts. */
const RULES: Rule[] = [
  replaced("Ansible reaches the lab's nodes with the lab's own user and key.", /^ansible_(?!service_broker_)/),
  {
    ...replaced("The lab installs Origin, the open edition of Enterprise.", /^(openshift_)?deployment_(sub)?type$/),
    when: (value) => /enterprise/.test(String(value)),
  },
  replaced(
    "The lab installs Origin 3.11, from its own packages and images.",
    /^(openshift_)?deployment_(sub)?type$/,
    /^openshift_(release|version|image_tag|pkg_version)$|^(docker|etcd)_version$/,
  ),
  dropped(
    "The lab has its own packages and preloaded images, and uses no registry, repository or subscription of the site.",
    /^oreg_|^(rhsub|rhel|rhn|rhsm|satellite)_|^system_images_registry$/,
    /^openshift_(docker_\w+_registr(y|ies)|additional_(repos|registry_credentials)|repos_\w+|enable_origin_repo)$/,
    /^openshift_(examples_(modify_imagestreams|registryurl)|epel_rpm_url|cockpit_deployer_\w+)$/,
    /_image(_(prefix|version|tag|basename|name|pull_secret))?$|^(?!openshift_master_)\w+_(prefix|version)$(?<!_(pvc_prefix|tls_version))/,
    /^ansible_service_broker_(\w+_)?registry_/,
  ),
  replaced(
    "The lab has names and addresses of its own, so that no name leads to both clusters.",
    /^openshift_(public_)?(ip|hostname)$|^openshift_(kubelet_name_override|set_node_ip|dns_ip|node_dnsmasq_\w+)$/,
    /^openshift_master_(default_subdomain|cluster_(public_)?(hostname|vip)|(public_)?(api|console)_url)$/,
    /^osm_default_subdomain$|^etcd_(ip|hostname|interface)$|^flannel_interface$/,
  ),
  dropped(
    "The lab has a proxy setting of its own. Set proxy.url if it needs one.",
    /(^|_)(https?|no|ftp)_proxy(_\w+)?$/i,
  ),
  dropped(
    "With it, the lab could make certificates or logins that production accepts. The lab makes its own.",
    /^openshift_master_(ca_certificate|session_(auth|encryption)_secrets)$/,
  ),
  dropped(
    "The lab has no GlusterFS, and must not mount the site's.",
    /^(openshift_storage_)?glusterfs_|^openshift_\w+_glusterfs_|heketi/,
  ),
  replaced(
    "The registry keeps its images in the lab, and never on the site's storage.",
    /^openshift_hosted_registry_storage_/,
  ),
  dropped(
    "The lab must not use the site's storage. Metrics, logs and monitoring data stay in their pods.",
    /^openshift_\w+_storage_|^openshift_(storage|storageclass|persistentlocalstorage)_|^openshift_\w+_pvc?_|(^|_)nfs_/,
    /^openshift_master_dynamic_provisioning_enabled$|^dynamic_volumes_check$|^openshift_provisioners_/,
  ),
  dropped(
    CLOUD,
    /(^|_)(cloudprovider|aws|ec2|s3|gcp|gce|gcs|azure|openstack|swift|vsphere|vcenter|ovirt|clusterid)(_|$)/i,
  ),
  dropped(
    "The lab runs an etcd of its own on its masters.",
    /^openshift_master_etcd_|^(calico|flannel)_etcd_|^etcd_\w*(hosts|urls?|endpoints|peers|initial_cluster\w*)$/,
  ),
  dropped(
    "The lab would send logs, metrics or alerts to the site's systems.",
    /alertmanager_config|syslog|secure_forward|^openshift_logging_(mux_|use_mux)|^openshift_autoheal_/,
    /^openshift_logging_(fluentd_)?es_(ops_)?(host|port|ca|client_cert|client_key)$/,
    /^openshift_logging_fluentd_(app|ops)_/,
  ),
  {
    ...dropped("Docker would send its logs to the site's systems.", /^openshift_docker_(options|log_driver)$/),
    when: (value) => /(^|log-driver[= ]+)(syslog|fluentd|gelf|splunk|awslogs|gcplogs|logentries)/.test(String(value)),
  },
  dropped(
    "These addresses and load balancers are the site's.",
    /^openshift_master_(ingress_ip_network_cidr|external_ip_network_cidrs)$|^openshift_loadbalancer_|(^|_)(f5|bigip)_/,
  ),
  {
    ...replaced(
      "That network plugin is run by a controller of the site, so the lab uses OpenShift's own.",
      /^openshift_use_openshift_sdn$|^os_sdn_network_plugin_name$/,
    ),
    when: (_value, draft) => hasForeignNetwork(draft),
  },
  dropped(
    "It is for a network plugin that a controller of the site runs.",
    FOREIGN_NETWORKS,
    /^(nuage|vsd|vsc|contiv|kuryr|nsx|aci|contrail)_/,
  ),
  {
    ...dropped("It is no number, so the lab uses the default port.", /^openshift_master_(api|console)_port$/),
    when: (value) => !/^\d+$/.test(String(value)),
  },
  dropped(CRIO, /(^|_)crio(_|$)/),
  dropped("It names a playbook of the site, which could do anything.", /_hook$/),
  dropped(
    "3.11 no longer has this part, or this way to install.",
    /^openshift_(prometheus|grafana|hosted_grafana|cfme)_|^(openshift_is_)?containerized$|system_container/,
  ),
  dropped("ManageIQ needs the site's storage, and manages the site's systems.", /^openshift_management_/),
  dropped("In 3.11 every node runs pods, and the selectors decide which.", /^openshift_schedul(e)?able$/),
  replaced("The lab keeps the htpasswd file itself, with your users in it.", /^openshift_master_manage_htpasswd$/),
  {
    ...dropped(
      "That template is an object in production's cluster, and without it the twin could make no project.",
      /^osm_project_request_template$/,
    ),
    when: (value, { shared }) => Boolean(value) && !isTrue(shared.openshift_project_request_template_manage),
  },
  dropped(
    SIZED,
    /(^|_)mtu$/,
    /^openshift_check_min_host_|^openshift_logging_es_(\w+_)?(cluster_size|number_of_\w+|recover_\w+)$/,
    /^openshift_(logging|metrics)_\w*(replicas|replica_count|(memory|cpu)_(limit|request)|(limits|requests)_(memory|cpu))$/,
    /^openshift_hosted_registry_replicas$/,
  ),
];

export function applySiteRules(draft: Draft): void {
  const found = scopesOf(draft).flatMap((scope) =>
    Object.entries(scope).flatMap(([name, value]) => {
      const rule = RULES.find(
        (each) => each.names.some((pattern) => pattern.test(name)) && (each.when?.(value, draft) ?? true),
      );
      return rule ? [{ scope, name, rule }] : [];
    }),
  );
  for (const { scope, name, rule } of found) {
    take(scope, name);
    draft.notes[rule.action](name, rule.reason);
  }
  dropWhere(draft, reasonInside);
}

/** Judges one value inside a variable whose other parts may stay. */
function reasonInside({ path, value }: Leaf, scope: Variables): string | undefined {
  const [name, ...keys] = path.map(String);
  // An edit of a node group names its setting in a value.
  const setting = name === GROUPS && path.at(-1) === "key" ? String(value) : keys.join(".");
  if (/cloud-(provider|config)/.test(setting)) return CLOUD;
  if (/\.(container-runtime|image-service-endpoint)/.test(setting)) return CRIO;
  if (name === GROUPS && /\.(mtu|(kube|system)-reserved)$/.test(setting)) return SIZED;
  const callsOut = /webhook|kubeconfig|etcd-servers/i.test(setting.replace(/AdmissionWebhook/, ""));
  if (callsOut && value !== "/dev/null") return "The lab would call a server of the site.";
  const isAuditPolicy = name === "openshift_master_audit_config" && setting === "policyFile";
  const isFlag = name === GROUPS || /^osm_\w+_args$/.test(name ?? "");
  if ((isAuditPolicy && !scope.openshift_master_audit_policyfile) || (isFlag && isSiteFile(setting, value))) {
    return "It names a file that only production's machines have.";
  }
  const parent = valueAt(scope, path.slice(0, -1));
  const looksEncrypted =
    path.length > 1 && path.at(-1) === "secure" && isMap(parent) && Object.keys(parent).length === 1;
  return looksEncrypted ? "Pulumi would try to decrypt a map whose only key is secure." : undefined;
}

function isSiteFile(setting: string, value: unknown): boolean {
  return /^\/.*\.(ya?ml|json|conf|crt|key|pem|csv)$/.test(String(value)) && !setting.includes("log");
}
