/** The user's variables that are wrong by their name and value alone. */
import type { Problem } from "../../../common/errors";
import { isMap } from "../../../common/leaves";
import type { Node } from "../../../common/node";
import { type Plan, withRole } from "../../config/plan";
import { isTemplated } from "../expressions";
import { isTrue, variableProblem } from "../inventory";
import { DNSMASQ_FILE } from "./variables";

interface VariableRule {
  names: RegExp;
  /** Which values are a problem. Without it, every value is. `node` is given for a variable of one node. */
  when?(value: unknown, plan: Plan, name: string, node?: Node): boolean;
  message: string;
}

function isFilled(value: unknown): boolean {
  return typeof value === "object" ? Object.keys(value ?? {}).length > 0 : Boolean(value);
}

const removed = (names: RegExp, advice: string): VariableRule => ({
  names,
  message: `is refused by the 3.11 installer. ${advice}`,
});

/** Common in older inventories: see roles/lib_utils/action_plugins/sanity_checks.py. */
const REMOVED: VariableRule[] = [
  removed(/^openshift_(hostname|kubelet_name_override)$/, "Remove it: a node's name is its host name."),
  removed(/^openshift_node_labels$/, "Set labels in openshift_node_groups."),
  removed(/^openshift_node_kubelet_args$/, "Set edits in openshift_node_groups."),
  removed(/^oreg_url_(master|node)$/, "Use oreg_url."),
  removed(/^openshift_cockpit_deployer_(prefix|basename|version)$/, "Use openshift_cockpit_deployer_image."),
  removed(/^(openshift_set_node_ip|oreg_auth_credentials_replace|logging_ops_hostname)$/, "Remove it."),
  { names: /^openshift_hosted_(logging|loggingops|metrics)_/, message: "is from an installer before 3.11. Remove it." },
  {
    ...removed(/^openshift_hosted_(prometheus|grafana)_deploy$/, "Add monitoring to install.components."),
    when: isTrue,
  },
];

const LAB_OWNED: VariableRule[] = [
  {
    names: /^ansible_python_interpreter$/,
    when: (value) => !/^(auto\w*|(\/usr)?\/bin\/python(2(\.7)?)?)$/.test(String(value)),
    message: "must be /usr/bin/python, the only one with the installer's modules on CentOS 7. Remove it.",
  },
  {
    names: /^openshift_deployment_type$/,
    when: (value) => value !== "origin",
    message: "must be origin, whose packages and images the lab provides. Remove it.",
  },
  {
    names: /^openshift_release$/,
    when: (value, plan) => !plan.sources.installer && !/^v?3\.11(\.|$)/.test(String(value)),
    message: "must be 3.11, the only release that this installer builds. Remove it.",
  },
  {
    names: /^openshift_enable_origin_repo$/,
    when: isTrue,
    message: "would add a repository that is gone. Remove it, and name any mirror in sources.rpms.",
  },
  {
    names: /^openshift_node_dnsmasq_additional_config_file$/,
    when: (value) => value !== DNSMASQ_FILE,
    message: "is the lab's own: its file lets the nodes resolve routes. Remove it.",
  },
  {
    names: /^openshift_ip$/,
    when: (value, _plan, _name, node) => node !== undefined && value !== node.address,
    message: "is not this node's address. Remove it, and set the node's address key if you need another.",
  },
  {
    names: /^etcd_(ip|hostname)$/,
    when: (value, plan, _name, node) =>
      (node ? [node] : withRole(plan, "master")).some(({ address, fqdn }) => value !== address && value !== fqdn),
    message: "is each master's own, and follows from nodes. Remove it.",
  },
  {
    names: /^openshift_node_group_name$/,
    message: "is each node's own. Set it as nodes.NAME.variables.openshift_node_group_name.",
  },
  {
    names: /^openshift_master_api_port$/,
    when: (value) => !/^\d{1,5}$/.test(String(value)),
    message: "must be the number of a port, such as 8443.",
  },
  {
    names: /^openshift_schedulable$/,
    when: (value, _plan, _name, node) => !isTrue(value) && (!node || node.role === "master"),
    message: "would keep pods off a master, which the installer refuses. Remove it, or set it for one worker.",
  },
  {
    names: /^openshift_use_crio(_only)?$/,
    when: isTrue,
    message:
      "would leave the nodes in Docker's groups, with their images in Docker. Remove it. For CRI-O on a worker, " +
      "set nodes.NAME.variables.openshift_node_group_name to node-config-compute-crio.",
  },
];

/** The installer's first phase refuses these: see playbooks/init/validate_cert_params.yml. */
const INCOMPLETE: VariableRule[] = [
  {
    names: /^openshift_master_named_certificates$/,
    when: (value, plan, name) =>
      Array.isArray(value) &&
      !value.some((certificate) => typeof certificate === "string" && isTemplated(plan, name, certificate)) &&
      !isTemplated(plan, "openshift_named_certificate_omit_cafile") &&
      value.length > 0 &&
      !value.some((certificate) => isMap(certificate) && certificate.cafile) &&
      !isTrue(plan.install.variables.openshift_named_certificate_omit_cafile),
    message:
      "has no cafile, without which the installer stops. Name the certificate's CA there, or for a public CA set " +
      "openshift_named_certificate_omit_cafile: true.",
  },
];

const lacksCompanion = (plan: Plan, name: string, companion: string): boolean =>
  !isFilled(plan.install.variables[name.replace(/kind$/, companion)]);

const NFS_ADVICE = "Remove it, and use addons.nfs for volumes and addons.nfs.registry for the registry";
const NO_NFS = "needs an nfs group, which the lab's inventory lacks.";
const NO_GLUSTERFS = `needs a glusterfs group, which the lab's inventory lacks. ${NFS_ADVICE}.`;

/** These need a network device, an inventory group or a cloud that the lab does not have. */
const LACKING: VariableRule[] = [
  {
    names: /^flannel_interface$/,
    when: (value) => value !== "eth0",
    message: "names a network device, but each VM has only eth0. Remove it.",
  },
  {
    names: /^openshift_\w+_storage_kind$/,
    when: (value, plan, name) =>
      value === "nfs" && name !== "openshift_hosted_registry_storage_kind" && lacksCompanion(plan, name, "host"),
    message:
      `${NO_NFS} The lab's own NFS server starts only after the install, which is in time for the registry alone. ` +
      "Remove it to keep this data in the pods, or name your server in its _storage_host.",
  },
  { names: /^openshift_storage_nfs_/, message: `${NO_NFS} ${NFS_ADVICE}.` },
  {
    names: /^openshift_management_install_management$/,
    when: (value, plan) =>
      isTrue(value) && (plan.install.variables.openshift_management_storage_class ?? "nfs") === "nfs",
    message: `${NO_NFS} Remove it, or set another openshift_management_storage_class.`,
  },
  {
    names: /^openshift_\w+_storage_kind$/,
    when: (value, plan, name) => value === "glusterfs" && lacksCompanion(plan, name, "glusterfs_ips"),
    message: NO_GLUSTERFS,
  },
  { names: /^openshift_storage_glusterfs_/, message: NO_GLUSTERFS },
  { names: /^glusterfs_devices$/, when: isFilled, message: NO_GLUSTERFS },
  {
    names: /^openshift_\w+_storage_kind$/,
    when: (value) => value === "openstack" || value === "vsphere",
    message: `needs a cloud's disks, but the nodes are libvirt VMs. ${NFS_ADVICE}.`,
  },
  {
    names: /^openshift_cloudprovider_kind$/,
    when: isFilled,
    message: "needs a cloud, but the nodes are libvirt VMs. Remove it.",
  },
  {
    names: /^openshift_use_kuryr$/,
    when: isTrue,
    message: "needs OpenStack, but the nodes are libvirt VMs. Remove it.",
  },
  {
    names: /^openshift_use_contrail$/,
    when: isTrue,
    message: "needs a contrail_masters group, which the lab's inventory lacks. Remove it.",
  },
];

const RULES = [...REMOVED, ...LAB_OWNED, ...INCOMPLETE, ...LACKING];

/** Whether a rule must see all of this variable's value to judge it. */
export function isJudgedByValue(name: string): boolean {
  return RULES.some((rule) => rule.when && rule.names.test(name) && !INCOMPLETE.includes(rule));
}

export function ruleProblems(plan: Plan, node?: Node): Problem[] {
  return Object.entries(plan.install.variables).flatMap(([name, value]) => {
    const rule = RULES.find((each) => each.names.test(name) && (each.when?.(value, plan, name, node) ?? true));
    return rule ? [{ ...variableProblem(name, rule.message), anyValue: !rule.when }] : [];
  });
}
