import assert from "node:assert/strict";
import { parse } from "yaml";
import { ConfigError } from "../../common/errors";
import type { RawConfig } from "../../components/config/schema";
import { blueprint } from "../../components/distributions";

const lab = (variables: object, more: RawConfig = {}) => blueprint({ install: { variables }, ...more }, "test");

function problems(variables: object, more: RawConfig = {}) {
  try {
    lab(variables, more);
    return [];
  } catch (error) {
    assert.ok(error instanceof ConfigError, String(error));
    return error.problems.map(({ key, message }) => `${key.replace("install.variables.", "")} ${message}`);
  }
}

function inventory({ plan, distribution }: ReturnType<typeof lab>) {
  const customTags = [{ tag: "!unsafe", resolve: (text: string) => text }];
  return parse(distribution.installer.inventory(plan), { customTags }).all.children.OSEv3;
}

const master = { role: "master" };
const label = (role: string) => `node-role.kubernetes.io/${role}=true`;
const inGroup = (name: string) => ({ variables: { openshift_node_group_name: name } });
const everything = { name: "everything", labels: ["master", "infra", "compute"].map(label) };
const three = { nodes: { master01: master, master02: master, master03: master, lb01: { role: "lb" }, node01: {} } };
const kubernetes = { distribution: "kubernetes" };
const ldap = {
  name: "directory",
  kind: "LDAPPasswordIdentityProvider",
  insecure: false,
  url: "ldaps://hush.test/?uid",
};

describe("a user's inventory variables", () => {
  // Each case gives the variables as YAML, what each problem says, and any other config.
  const refused: [string, RegExp[], RawConfig?][] = [
    ["ansible_ssh_user: root", [/^ansible_ssh_user is the lab's own.* as centos.*Remove it/]],
    ["ansible_user: root", [/^ansible_user .* as debian/], kubernetes],
    ["ansible_become: no, ansible_port: 2222, ansible_connection: local", [/become/, /port/, /connection/]],
    ["ansible_ssh_private_key_file: /hush, ansible_ssh_pass: hush", [/key_file is the lab's/, /pass is the lab's/]],
    ["ansible_ssh_common_args: -o ProxyJump=hush", [/is the lab's own/]],
    ["ansible_python_interpreter: /usr/bin/python3", [/must be \/usr\/bin\/python,/]],
    ["master_address: 10.0.0.1, kubernetes_version: v1.2.3", [/address in nodes/, /kubernetesVersion/], kubernetes],
    ["service_range: 192.168.0.0/16", [/overlaps 192\.168\.123\.0\/24/], kubernetes],
    ["openshift_release: '3.11'", [/is for OKD only/], kubernetes],
    ["openshift_release: '3.10', openshift_deployment_type: openshift-enterprise", [/must be 3\.11/, /must be origin/]],
    ["openshift_enable_origin_repo: true", [/sources\.rpms/]],
    ["openshift_node_dnsmasq_additional_config_file: /hush", [/is the lab's own/]],
    ["etcd_ip: 192.168.123.159", [/each master's own/], three],
    [
      "openshift_master_cluster_hostname: 10.1.2.3, openshift_master_cluster_public_hostname: console.apps.okd.test",
      [
        /^openshift_master_cluster_hostname must be a DNS name.* lb01/,
        /_public_hostname is a name of master01 already/,
      ],
      three,
    ],
    [
      "openshift_use_crio: true, openshift_use_crio_only: true",
      [/^openshift_use_crio .*Docker/, /_only .*compute-crio/],
    ],
    [
      "container_runtime_docker_storage_setup_device: /dev/vdc, container_runtime_docker_storage_type: overlay2",
      [/_device names a disk that master01 lacks.*nodes\.master01\.disks/],
    ],
    ["container_runtime_extra_storage: [{device: /dev/vdc}]", [/names a disk/]],
    [
      "openshift_logging_install_logging: yes, openshift_logging_es_nodeselector: {tier: logs}",
      [/labels that no node has/],
    ],
    [
      "openshift_master_htpasswd_users: {dev1: $6$hush, dev2: hush, admin: $apr1$hush, a/b: $apr1$hush}",
      [
        /\.dev1 has no hash that OKD reads/,
        /\.dev2 has no hash/,
        /\.admin is the lab's own admin/,
        /has a name that OKD/,
      ],
    ],
    ["openshift_master_htpasswd_users: [hush]", [/must be a map/]],
    [
      "openshift_master_htpasswd_users: {a: $apr1$hush}, openshift_master_identity_providers: [{kind: GitHub}]",
      [/is read by none of openshift_master_identity_providers/],
    ],
    ["openshift_master_htpasswd_file: /hush", [/the lab must read itself.*install\.files/]],
    [
      `oreg_auth_user: puller, oreg_auth_password: "{{ lookup('env', 'hush') }}"`,
      [/^oreg_auth_password looks like a Jinja template.*install\.expressions.*\{% raw %\}/],
    ],
    ["a: [{b: '{% if hush %}'}]", [/^a\.0\.b looks like a Jinja/], kubernetes],
    [
      `openshift_master_ldap_ca_file: /srv/hush.crt, openshift_master_identity_providers: ${JSON.stringify([ldap])}`,
      [/^openshift_master_ldap_ca_file names a file.*install\.files/],
    ],
    [`openshift_master_identity_providers: ${JSON.stringify([ldap])}`, [/\.0 needs its server's CA/]],
    [
      "openshift_master_identity_providers: [{kind: HTPasswdPasswordIdentityProvider, filename: /hush}]",
      [/\.0\.filename is refused/],
    ],
    [
      "openshift_master_named_certificates: [{certfile: /hush.crt, keyfile: /hush.key, names: [a.test]}]",
      [
        /^openshift_master_named_certificates has no cafile/,
        /\.0\.certfile names a file.*install\.files/,
        /\.0\.keyfile names a file/,
      ],
    ],
    ["openshift_hosted_routers: [{certificate: {cafile: /hush}}]", [/\.0\.certificate\.cafile names a file/]],
    ["openshift_master_audit_config: {policyFile: /hush}", [/\.policyFile names a file/]],
    ["openshift_additional_ca: /opt/okd-lab/installer/hush.crt", [/names a file/]],
    ["openshift_metrics_storage_kind: nfs", [/_kind needs an nfs group.*starts only after the install/]],
    ["openshift_management_install_management: true", [/needs an nfs group/]],
    [
      "openshift_hosted_registry_storage_kind: glusterfs, openshift_storage_glusterfs_wipe: true",
      [/_kind needs a glusterfs group/, /_wipe needs a glusterfs group/],
    ],
    ["openshift_cloudprovider_kind: aws, openshift_metrics_storage_kind: vsphere", [/needs a cloud/, /needs a cloud/]],
    ["openshift_hosted_metrics_deploy: true, openshift_cockpit_deployer_prefix: a", [/before 3\.11/, /deployer_image/]],
    [
      "openshift_hosted_router_selector: tier=edge, template_service_broker_selector: {tier: edge}",
      [/^openshift_hosted_router_selector asks for labels that no node has/, /^template_service_broker_selector asks/],
    ],
    [`osm_default_node_selector: "${label("infra")},${label("compute")}"`, [/no node has/]],
    ["openshift_hosted_routers: [{selector: tier=edge}]", [/\.0\.selector asks/]],
    [
      `openshift_node_groups: ${JSON.stringify([everything])}`,
      [/lacks the group node-config-all-in-one.*nodes\.solo\.variables\.openshift_node_group_name/],
      { nodes: { solo: master } },
    ],
    ["openshift_node_groups: [{name: a}]", [/must be a list of groups/]],
    ["openshift_node_group_name: node-config-compute", [/nodes\.NAME\.variables/]],
    ["", [/^nodes\.a\.variables\.\w+ names no node group/], { nodes: { m: master, a: inGroup("gpu") } }],
    ["", [/names a group of masters/], { nodes: { m: master, a: inGroup("node-config-master") } }],
    ["", [/without the label .*infra=true/], { nodes: { m: { ...master, ...inGroup("node-config-master") } } }],
    ["", [/a master runs Docker/], { nodes: { m: { ...master, ...inGroup("node-config-all-in-one-crio") } } }],
    ["", [/^nodes\.a\.variables\.\w+ is for OKD only/], { ...kubernetes, nodes: { m: master, a: inGroup("gpu") } }],
    [
      "",
      [/^nodes\.a\.variables\.etcd_ip is each master's own/],
      { nodes: { m: master, a: { variables: { etcd_ip: 1 } } } },
    ],
    ["", [/^kubernetesVersion is not for OKD\. Set distribution: kubernetes/], { kubernetesVersion: "1.17" }],
    ["", [/^nodes\.123 is not a usable host name/], { nodes: { 123: master } }],
  ];
  for (const [variables, expected, more] of refused) {
    it(`refuses ${(variables || JSON.stringify(more)).slice(0, 110)}`, () => {
      const found = problems(parse(`{${variables}}`), more);
      assert.equal(found.length, expected.length, found.join("\n"));
      expected.forEach((pattern, index) => assert.match(found[index], pattern));
      assert.doesNotMatch(found.join(), /hush/);
    });
  }

  const accepted: [string, RawConfig?][] = [
    ["ansible_ssh_user: centos, ansible_become: yes, ansible_ssh_common_args: -o ServerAliveInterval=9"],
    ["ansible_user: debian, master_address: 192.168.123.159, service_range: 10.112.0.0/12", kubernetes],
    ["kubernetes_version: v1.2.3", { ...kubernetes, sources: { installer: "mine" } }],
    [
      "openshift_metrics_install_metrics: true, openshift_logging_install_logging: yes",
      { machine: { cpus: 4, memory: "16G" } },
    ],
    ["openshift_master_named_certificates: [{names: [a.test]}], openshift_named_certificate_omit_cafile: true"],
    ["openshift_use_crio: false, openshift_metrics_install_metrics: no, container_runtime_extra_storage: []"],
    ["openshift_master_cluster_hostname: lb01.okd.test", three],
    ["openshift_hosted_registry_storage_kind: nfs, openshift_hosted_registry_storage_host: files.test"],
    [`openshift_master_ldap_ca: PEM, openshift_master_identity_providers: ${JSON.stringify([ldap])}`],
    ["openshift_additional_ca: /opt/okd-lab/installer/ca.crt", { sources: { installer: "mine" } }],
    ["openshift_hosted_registry_storage_selector: {disk: fast}, osm_default_node_selector: ''"],
    [`openshift_console_nodeselector: "{'node-role.kubernetes.io/infra': 'true'}"`],
    ["openshift_router_selector: kubernetes.io/hostname=master01.okd.test"],
    ["a: 'p{{w', b: '{{ .CommonLabels.job }}'"],
  ];
  for (const [variables, more] of accepted) {
    it(`takes ${variables.slice(0, 110)}`, () => assert.deepEqual(lab(parse(`{${variables}}`), more).warnings, []));
  }

  it("refuses an encrypted variable by its name, and never by its value", () => {
    const found = problems({ ansible_ssh_pass: "[secret 0a1b2c3d]", ansible_user: "[secret 1a1b2c3d]" });
    assert.deepEqual(
      found.map((problem) => problem.split(" ")[0]),
      ["ansible_ssh_pass"],
    );
  });

  it("only warns of a file that the user's own guest image may have", () => {
    const { warnings } = lab({ openshift_additional_ca: "/srv/ca.crt" }, { sources: { guestImage: "mine.qcow2" } });
    assert.match(warnings.join(), /openshift_additional_ca .*unless sources\.guestImage has it/);
  });

  it("keeps the braces inside raw marks, so that a built lab's variables stay as they are", () => {
    const { plan, distribution } = lab({ a: ["{% raw %}{{ b }}{% endraw %}"] });
    assert.deepEqual(distribution.installer.variables(plan).a, ["{{ b }}"]);
    assert.match(distribution.installer.inventory(plan), /- !unsafe "\{\{ b \}\}"/);
  });

  it("gives the console a public name that leads to the master", () => {
    const { plan, distribution } = lab({ openshift_master_cluster_public_hostname: "okd.192.168.123.159.nip.io" });
    assert.equal(distribution.access.endpoints(plan).consoleUrl, "https://okd.192.168.123.159.nip.io:8443/console");
  });

  for (const own of ["docker_storage, package_version", ["docker_storage", "package_version"]]) {
    it(`adds the checks ${JSON.stringify(own)} to those that the lab turns off, and installs nothing again`, () => {
      const made = lab({ openshift_disable_check: own });
      const all = ["docker_image_availability", "package_version", "package_availability", "docker_storage"];
      assert.deepEqual(inventory(made).vars.openshift_disable_check, all);
      assert.deepEqual(made.distribution.installer.variables(made.plan).openshift_disable_check, own);
    });
  }

  it("puts one worker in a group of its own, and installs CRI-O there if the group needs it", () => {
    const made = lab({}, { nodes: { master01: master, batch01: inGroup("node-config-compute-crio") } });
    assert.deepEqual(inventory(made).children.nodes.hosts, {
      "master01.okd.test": { openshift_node_group_name: "node-config-master-infra" },
      "batch01.okd.test": { openshift_node_group_name: "node-config-compute-crio", openshift_use_crio: true },
    });
    assert.match(made.warnings.join(), /must reach quay\.io/);
  });

  it("lets a node name one of the user's groups, whose labels selectors then find", () => {
    const groups = [{ ...everything, labels: [...everything.labels, "tier=edge"] }];
    const made = lab(
      { openshift_node_groups: groups, openshift_hosted_router_selector: "tier=edge" },
      { nodes: { solo: { ...master, ...inGroup("everything") } } },
    );
    assert.deepEqual(inventory(made).children.nodes.hosts, { "solo.okd.test": inGroup("everything").variables });
  });

  it("takes a node's name that starts with a digit", () => {
    const made = lab({}, { nodes: { "01-master": master } });
    assert.deepEqual(Object.keys(inventory(made).children.masters.hosts), ["01-master.okd.test"]);
  });
});
