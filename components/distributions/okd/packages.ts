/** The RPMs of a node. The gate tier holds these lists to what the real installer asks for. */
import { isUrl } from "../../../common/artefact";
import { withRepositoryFallbacks } from "../../../common/fallbacks";
import type { Node } from "../../../common/node";
import { withVariables } from "../../../common/shell";
import type { Plan } from "../../config/plan";
import { readText } from "../files";
import { KEYS_FOLDER, repositories } from "./sources";
import { isOn, LOGGING, METRICS } from "./variables";

export const OWN_REPOSITORY = "/opt/okd-lab/packages";

const words = (text: string): string[] => text.split(/\s+/);

const JAVA = "java-1.8.0-openjdk-headless";

/** Ansible runs on a master, and the installer expects what it uses there to be installed: see openshift-ansible.spec. */
function forInstaller(plan: Plan): string[] {
  const all = ["ansible-2.9*", "openssl"];
  const given = [plan.install.variables, ...Object.values(plan.nodeVariables)];
  if (given.some((variables) => variables.openshift_master_named_certificates)) all.push("pyOpenSSL");
  if (isOn(plan, METRICS, false)) all.push(JAVA, "python-passlib");
  if (isOn(plan, LOGGING, false)) all.push(JAVA, "patch");
  return [...new Set(all)];
}

/** The installer puts these on every node, and they neither start anything nor tell one machine from another. */
const INSTALLED_EARLY = words(`atomic bash-completion bind-utils ceph-common cifs-utils conntrack-tools dbus-python
  glusterfs-fuse httpd-tools iproute libselinux-python libsemanage-python logrotate nfs-utils python-docker-py
  python-ipaddress PyYAML samba-client samba-common skopeo yum-utils`);

/**
 * These are only downloaded. With Origin's installed, the installer would take the node for part of a cluster.
 * A few are not asked for, and stay because another list would give every prepared image a new key.
 */
const KEPT = words(`origin origin-clients origin-docker-excluder origin-excluder origin-hyperkube origin-node bind
  device-mapper-multipath dnsmasq etcd firewalld flannel haproxy iptables iptables-services iscsi-initiator-utils ntp
  pyparted python-httplib2`);

function script(plan: Plan, more: string[]): string {
  const PACKAGES = ["NetworkManager", "docker", ...more];
  return withVariables(
    { REPOSITORIES: repositories(plan), KEYS_FOLDER, PACKAGES, OWN_REPOSITORY },
    readText(__dirname, "guest/packages.sh"),
  );
}

export function packagesScript(plan: Plan, { role }: Node): string {
  return withRepositoryFallbacks(script(plan, role === "master" ? forInstaller(plan) : []));
}

export function preparedImageScript(plan: Plan): string {
  const { rpms } = plan.sources;
  const install = `yum_retrying install ${INSTALLED_EARLY.join(" ")}\n`;
  // An RPM repository that is a folder is copied to every node whole, so nothing of it needs downloading.
  const download = withVariables({ KEPT: rpms && !isUrl(rpms) ? [] : KEPT }, readText(__dirname, "guest/bake.sh"));
  return script(plan, forInstaller(plan)) + install + download;
}
