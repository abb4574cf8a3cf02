import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { parse } from "yaml";
import { readStackFile } from "../../components/config/stack-file";
import { type ImportOptions, twinOf } from "../../components/import";
import { hostRanges } from "../../components/import/host-ranges";
import { readInventory } from "../../components/import/inventory";
import { noteLines, Notes } from "../../components/import/notes";
import { stackText } from "../../components/import/stack-text";
import { clustersFolder } from "../support/clusters";

const PROVIDERS = "openshift_master_identity_providers";
const role = (name: string) => `node-role.kubernetes.io/${name}=true`;

describe("import", () => {
  let folder: string;
  before(() => (folder = clustersFolder()));
  after(() => rmSync(folder, { recursive: true }));

  function imported(file: string, options: Partial<ImportOptions> = {}) {
    const twin = twinOf(readInventory(join(folder, file)), { stack: "twin", from: folder, ...options });
    const secrets: Record<string, string> = {};
    const config = twin.config((text, path) => ((secrets[path.slice(2).join(".")] = text), "SECRET"));
    const notes = twin.notes.list();
    const text = stackText(config, noteLines(notes));
    const { variables = {}, expressions = {}, ...install } = parse(text).config["okd-lab:install"] ?? {};
    const why = (name: string) =>
      notes.flatMap((note) => (note.name === name ? `${note.action}: ${note.reason}` : [])).join();
    return { plan: twin.lab.plan, config, text, variables, expressions, install, secrets, notes, why };
  }

  function withHosts(text: string, options: Partial<ImportOptions> = {}) {
    writeFileSync(join(folder, "hosts"), text);
    return imported("hosts", options);
  }

  function withVariables(vars: object, options: Partial<ImportOptions> = {}) {
    const hosts = { "ocp1.corp.example": { openshift_node_group_name: "node-config-all-in-one" } };
    writeFileSync(join(folder, "hosts.yml"), JSON.stringify({ all: { vars, children: { masters: { hosts } } } }));
    return imported("hosts.yml", options);
  }

  const groupsOf = ({ plan }: ReturnType<typeof imported>) => plan.nodes.map(({ name, group }) => `${name} ${group}`);

  describe("of an Enterprise cluster in a cloud", () => {
    let twin: ReturnType<typeof imported>;
    before(() => (twin = imported("enterprise.ini")));

    it("keeps one node of each kind, with its own variables, and names the hosts that it leaves out", () => {
      const nodes = [
        "master01 node-config-master",
        "infra01 node-config-infra",
        "node01 node-config-compute",
        "node02 batch",
      ];
      assert.deepEqual(groupsOf(twin), nodes);
      assert.match(twin.text, /node02:[^]*debug_level: 4/);
      assert.match(twin.why("app[02:20].shop.example.com"), /^dropped: node01 stands for/);
      assert.match(twin.why("etcd[1:3].shop.example.com"), /^dropped: .*etcd on its masters/);
    });

    it("keeps what shapes the cluster's behaviour", () => {
      const { variables, install, plan } = twin;
      assert.equal(variables.os_sdn_network_plugin_name, "redhat/openshift-ovs-networkpolicy");
      assert.equal(variables.openshift_portal_net, "192.168.0.0/16");
      assert.equal(plan.network.cidr, "172.29.140.0/24");
      assert.equal(variables[PROVIDERS][1].url, "ldaps://ldap.shop.example.com/ou=people?uid");
      assert.match(twin.why(`${PROVIDERS}.directory`), /contacts this server/);
      assert.ok(variables.openshift_master_admission_plugin_config.ClusterResourceOverride);
      assert.deepEqual(variables.openshift_master_audit_config, { enabled: true });
      const edits = [{ key: "kubeletArguments.eviction-hard", value: ["memory.available<500Mi"] }];
      assert.deepEqual(variables.openshift_node_groups[2].edits, edits);
      assert.deepEqual(install.components, ["monitoring", "service-catalog", "logging"]);
      assert.equal(variables.openshift_hosted_router_replicas, 1);
    });

    it("leaves nothing that leads to production, but for the directory and a certificate's name", () => {
      const settings = JSON.stringify(twin.config);
      assert.deepEqual(settings.match(/\w+\.shop\.example\.com/g)?.sort(), [
        "console.shop.example.com",
        "ldap.shop.example.com",
      ]);
      assert.doesNotMatch(settings, /10\.20\.|aws|s3|shop-images|elastic|example\.net|ec2-user|enterprise|oreg_/);
      assert.equal(twin.variables.openshift_logging_kibana_hostname, "logs.apps.twin.test");
      assert.equal(twin.plan.addons.nfs?.registry, true);
    });

    it("has a note for every variable that is not kept", () => {
      const names = Object.keys(
        readInventory(join(folder, "enterprise.ini")).hosts.get("batch1.shop.example.com")?.variables ?? {},
      );
      assert.ok(names.length > 30);
      assert.deepEqual(
        names.filter((name) => !JSON.stringify(twin.config).includes(`"${name}"`) && !twin.why(name)),
        [],
      );
    });

    it("has no secret in plain text, and points at the keys' files", () => {
      assert.doesNotMatch(twin.text, /hush/);
      assert.deepEqual(twin.secrets, {
        directory_login: "hush-bind",
        [`${PROVIDERS}.1.bindPassword`]: "hush-bind",
        "openshift_master_htpasswd_users.first.user": "$apr1$hushhush$0123456789abcdefghijkl",
        chat_token: "hush-chat",
      });
      assert.equal(twin.install.files["files/site.key"], join(folder, "certs/site.key"));
      assert.equal(
        twin.expressions.openshift_master_named_certificates[0].keyfile,
        "{{ inventory_dir }}/files/site.key",
      );
    });

    it("keeps harmless templates, with the variables that they refer to", () => {
      assert.match(twin.expressions.osm_project_request_message, /Ask the \{\{ team \}\} team/);
      assert.equal(twin.expressions.osm_mcs_labels_per_project, "{{ 2 + 3 }}");
      assert.equal(twin.variables.team, "payments");
    });

    it("keeps every node when asked, behind a load balancer of its own", () => {
      const { plan, variables } = imported("enterprise.ini", { allNodes: true });
      const count = (wanted: string) => plan.nodes.filter((node) => node.role === wanted).length;
      assert.deepEqual(["master", "lb", "infra", "worker"].map(count), [3, 1, 2, 21]);
      assert.equal(variables.openshift_hosted_router_replicas, 2);
    });
  });

  it("makes node groups of 3.9's labels and kubelet arguments, and uses 3.11's names", () => {
    const { variables, install, why } = imported("origin-3.9.ini");
    const edits = [{ key: "kubeletArguments.pods-per-core", value: ["10"] }];
    assert.deepEqual(variables.openshift_node_groups, [
      { name: "node-config-master", labels: [role("master")], edits },
      { name: "node-config-infra", labels: [role("infra"), "region=infra", "zone=default"], edits },
      { name: "node-config-compute", labels: [role("compute"), "region=primary", "zone=east"], edits },
    ]);
    assert.equal(variables.osm_default_node_selector, "region=primary");
    assert.equal(variables[PROVIDERS][0].filename, undefined);
    assert.deepEqual(install.components, ["metrics"]);
    assert.match(why("openshift_hosted_metrics_deploy"), /openshift_metrics_install_metrics/);
  });

  it("gives one machine with CRI-O Docker and a disk of the lab, and keeps unsafe text as text", () => {
    const twin = imported("one-machine.yml");
    assert.deepEqual(groupsOf(twin), ["master01 node-config-all-in-one"]);
    assert.deepEqual(twin.plan.nodes[0].extraDisksGiB, [50]);
    assert.equal(twin.variables.container_runtime_docker_storage_setup_device, "/dev/vdb");
    assert.equal(twin.plan.install.variables.banner, "{{ stays text }}");
  });

  const cluster = (masters: string, ...nodes: string[]) =>
    `[masters]\n${masters}\n[nodes]\n${nodes.map((line) => line.replace(" ", " openshift_node_group_name=node-config-")).join("\n")}`;

  it("completes a shape that the lab cannot build", () => {
    assert.deepEqual(groupsOf(withHosts(cluster("m1", "m1 master", "n1 compute"))), [
      "master01 node-config-master-infra",
      "node01 node-config-compute",
    ]);
    assert.equal(groupsOf(withHosts(cluster("m1", "m1 master", "i1 infra"))).at(-1), "node01 node-config-compute");
    const names = withHosts(cluster("m[1:2]", "m[1:2] all-in-one"), { allNodes: true }).plan.nodes.map(
      ({ name }) => name,
    );
    assert.deepEqual(names, ["master01", "master02", "master03", "lb01"]);
  });

  it("takes several labels in one item of a group's list", () => {
    const labels = [role("master"), role("infra"), role("compute")];
    const { variables } = withVariables({
      openshift_node_groups: [{ name: "node-config-all-in-one", labels: [labels.join()] }],
    });
    assert.deepEqual(variables.openshift_node_groups, [{ name: "node-config-all-in-one", labels }]);
  });

  it("keeps a user called admin, and drops a hash that OKD cannot read", () => {
    const { plan, secrets, why } = withVariables({
      openshift_master_htpasswd_users: { admin: "{SHA}hush=", old: "hush" },
    });
    assert.equal(plan.adminUser, "lab-admin");
    assert.deepEqual(Object.values(secrets), ["{SHA}hush="]);
    assert.match(why("openshift_master_htpasswd_users.old"), /^dropped: .*no hash that OKD reads/);
  });

  it("keeps a router, admission plugins and an audit log, in the lab's terms", () => {
    const syslog = { key: "env", value: { name: "ROUTER_SYSLOG_ADDRESS", value: "loghost" } };
    const plugins = {
      ImagePolicy: { configuration: { executionRules: [{ matchRegistries: ["docker.io"] }] } },
      MutatingAdmissionWebhook: { configuration: { kubeConfigFile: "/dev/null" } },
    };
    const { variables, expressions } = withVariables({
      openshift_master_default_subdomain: "apps.corp.example",
      openshift_hosted_router_force_subdomain: "${name}.apps.corp.example",
      openshift_hosted_routers: [{ name: "r1", images: "hub.corp.example/router", replicas: 3, edits: [syslog] }],
      openshift_master_admission_plugin_config: plugins,
      openshift_master_audit_config: { auditFilePath: "/var/log/audit.log" },
    });
    const router = { name: "r1", images: "{{ openshift_hosted_router_registryurl }}", replicas: 1, edits: [] };
    assert.deepEqual(expressions.openshift_hosted_routers, [router]);
    assert.deepEqual(variables, {
      openshift_hosted_router_force_subdomain: "${name}.apps.twin.test",
      openshift_master_admission_plugin_config: plugins,
      openshift_master_audit_config: { auditFilePath: "/var/log/origin/audit.log" },
    });
  });

  it("keeps up to 250 nodes, and has a short list of notes for 500", () => {
    const hosts = (count: number) => cluster("m1", "m1 master-infra", `n[001:${count}] compute`);
    assert.equal(withHosts(hosts(249), { allNodes: true }).plan.nodes.length, 250);
    assert.throws(
      () => withHosts(hosts(500), { allNodes: true }),
      /501 nodes, over the limit of 250. Leave out --all-nodes/,
    );
    assert.ok(withHosts(hosts(500)).notes.length < 10);
    assert.equal(
      hostRanges(["a8.x1.org", "a9.x1.org", "a10.x1.org", "b", "10.0.0.1", "10.0.0.2"]),
      "a[8:10].x1.org, b, 10.0.0.[1:2]",
    );
  });

  it("does not count labels that tell single hosts apart as kinds", () => {
    const lines = [...Array(20).keys()].map(
      (index) => `n${index} openshift_node_labels="{'rack': '${index}', 'ssd': '${index % 2}'}"`,
    );
    const twin = withHosts(`[masters]\nm1 osm_default_node_selector=ssd=1\n[nodes]\n${lines.join("\n")}`);
    assert.equal(twin.plan.nodes.length, 3);
    assert.equal(twin.variables.osm_default_node_selector, "ssd=1");
  });

  it("drops an unknown variable that could lead to production", () => {
    const values = [
      "10.1.2.3",
      "fd00:1::5",
      "https://intranet/x",
      "db.other.io",
      "ocp1",
      "queue:5672",
      { servers: "ns1,ns2" },
      [{ name: "SYSLOG_ADDRESS", value: "loghost" }],
      { auth_host: "sso" },
      "--log-opt to=logs.corp.example",
      { deep: [{ server: "mail" }] },
      "{{ 'db' ~ '.corp.example' }}",
      "db.{{ zone | lower }}.example.com",
    ];
    for (const value of values) {
      const { variables, expressions, why } = withVariables({ custom: value, zone: "EU" });
      assert.match(why("custom"), /^dropped: .*could reach production/, JSON.stringify(value));
      assert.ok(!("custom" in { ...variables, ...expressions }));
    }
  });

  it("keeps an unknown variable that only looks like it", () => {
    for (const value of [
      "172.30.0.0/16",
      "https://kubernetes.default.svc",
      "/var/log/audit.log",
      "1.13.1",
      "s0:/2",
      "audit.k8s.io/v1",
      "--exec-opt native.cgroupdriver=systemd",
    ]) {
      assert.equal(withVariables({ custom: value }).variables.custom, value);
    }
  });

  it("finds secrets in unknown variables", () => {
    const vars = {
      db_pass: 987654,
      rootpw: "hush0",
      nested: { list: [{ apiKey: "hush1" }] },
      environment: [{ name: "DB_PASSWORD", value: "hush2" }],
      options: "--user=a --password=hush3",
      shadow: "$6$hush4salt$abcdefghijklmnop",
      link: "https://user:hush5@app.default.svc",
      encoded: "aHVzaDY=",
      my_token: "{{ encoded | b64decode }}",
      plain: "hush7",
      my_secret: "{{ plain }}",
      greeting: "say {{ plain }} to {{ inventory_hostname }}",
      openshift_master_access_token_max_seconds: 600,
    };
    const { text, variables } = withVariables(vars);
    assert.doesNotMatch(text, /hush|987654|aHVzaDY/);
    assert.equal(variables.db_pass, "SECRET");
    assert.equal(variables.openshift_master_access_token_max_seconds, 600);
  });

  it("finds a secret that stands beside its name in a text", () => {
    const json = JSON.stringify({
      BuildDefaults: { configuration: { env: [{ value: "letmein", name: "NEXUS_PASSWORD" }] } },
    });
    const yaml = "env:\n  - name: apiToken\n    value: letmein\n";
    const plain = '[{"name": "COLOUR", "value": "blue"}]';
    const { secrets } = withVariables({ openshift_builddefaults_json: json, my_pod: yaml, my_list: plain });
    assert.deepEqual(secrets, { openshift_builddefaults_json: json, my_pod: yaml });
  });

  it("drops a text whose JSON has an address", () => {
    const proxy = '{"HTTPS_PROXY":"proxy01:3128"}';
    const { variables } = withVariables({ openshift_master_api_env_vars: proxy, my_list: "['*', 'a']" });
    assert.deepEqual(variables, { my_list: "['*', 'a']" });
  });

  it("has monitoring where production has it, and says where it takes an inventory for an older one", () => {
    assert.ok(withVariables({ openshift_hosted_prometheus_deploy: false }).install.components.includes("monitoring"));
    assert.match(
      withVariables({ openshift_release: "3.9" }).why("openshift_cluster_monitoring_operator_install"),
      /older one/,
    );
  });

  it("drops what only production's network, machines or objects can follow", () => {
    const edits = [
      { key: "networkConfig.mtu", value: 8951 },
      { key: "kubeletArguments.system-reserved", value: ["cpu=2,memory=8Gi"] },
      { key: "kubeletArguments.max-pods", value: ["40"] },
    ];
    const groups = [{ name: "node-config-all-in-one", labels: ["master", "infra", "compute"].map(role), edits }];
    const template = { osm_project_request_template: "default/project-request" };
    const { variables, why } = withVariables({
      openshift_node_groups: groups,
      openshift_node_sdn_mtu: 8951,
      ...template,
    });
    assert.deepEqual(variables, { openshift_node_groups: [{ ...groups[0], edits: edits.slice(2) }] });
    assert.match(why("osm_project_request_template"), /could make no project/);
    const managed = { ...template, openshift_project_request_template_manage: true };
    assert.deepEqual(withVariables(managed).variables, managed);
  });

  it("drops a template that could do more than compute, and those that need it", () => {
    const templates = [
      "{{ lookup('pipe', 'id') }}",
      "{{ q('url', target) }}",
      "{{ ansible_env.HOME }}",
      "{{ '/etc/*' | fileglob }}",
      "{{ ''.__class__ }}",
      "{% include 'x' %}",
      "{{ '}}' ~ lookup('env', 'A') }}",
      "{% raw %}a{% endraw %}{{ query('env', 'A') }}{% raw %}b{% endraw %}",
      "{{ nowhere }}",
      "{{ groups.nfs[0] }}",
      "{{ second | upper }}",
    ];
    for (const first of templates) {
      const { config, why } = withVariables({ first, second: "{{ first | lower }}" });
      assert.match(why("first"), /^dropped: Its template/, first);
      assert.doesNotMatch(JSON.stringify(config), /first|second/, first);
    }
  });

  it("drops only the provider whose password comes from a lookup", () => {
    const github = { name: "hub", kind: "GitHubIdentityProvider", clientSecret: "{{ lookup('env', 'S') }}" };
    const local = { name: "local", kind: "HTPasswdPasswordIdentityProvider" };
    const { variables, why } = withVariables({ [PROVIDERS]: [github, local] });
    assert.deepEqual(variables[PROVIDERS], [local]);
    assert.match(why(`${PROVIDERS}.hub`), /^dropped: Its template has a lookup/);
  });

  it("lists every missing file, or drops the settings that name them", () => {
    const vars = {
      openshift_hosted_router_certificate: { certfile: "certs/site.crt", keyfile: "/nowhere/router.key" },
      [PROVIDERS]: [{ name: "ldap", kind: "LDAPPasswordIdentityProvider", url: "ldaps://ldap", ca: "gone.crt" }],
    };
    assert.throws(() => withVariables(vars), /keyfile: \/nowhere\/router.key\n.*gone.crt\n.*--drop-missing-files/);
    const { install, variables, why } = withVariables(vars, { dropMissingFiles: true });
    assert.match(why("openshift_hosted_router_certificate"), /^dropped: .*router.key/);
    assert.equal(install.files, undefined);
    assert.equal(variables[PROVIDERS].length, 1);
  });

  it("drops what plan refuses, with plan's reason", () => {
    const { variables, why } = withVariables({ openshift_registry_selector: "disk=fast", "odd-name": 1 });
    assert.match(why("openshift_registry_selector"), /^dropped: .*labels that no node has/);
    assert.deepEqual(variables, {});
  });

  it("drops a port that a script was to fill in", () => {
    assert.match(withVariables({ openshift_master_api_port: "${PORT}" }).why("openshift_master_api_port"), /^dropped/);
  });

  it("refuses an inventory without masters", () => {
    assert.throws(() => withHosts("[web]\nwww1\n"), /no host in the group masters/);
  });

  it("writes any text so that it is read back the same, and keeps any name inside its comment", () => {
    const unit = fc.oneof(
      fc.constantFrom(..."\n\r\t :#'\"\\-01.e\u0085\u00a0\u2028"),
      fc.string({ unit: "grapheme", maxLength: 1 }),
    );
    const text = fc.oneof(fc.string({ unit }), fc.constantFrom("010", "3.10", "2024-01-02", "no", "null", "1_000"));
    const property = fc.property(text, (value) => {
      // Pulumi cannot keep such a text, so plan refuses it.
      fc.pre(!(/^[\t\n\u2028]/.test(value) && value.includes("\n")));
      const notes = new Notes();
      notes.dropped(value, value);
      const config = { install: { variables: { value } } };
      assert.deepEqual(readStackFile(stackText(config, noteLines(notes.list())), "test"), {
        raw: config,
        problems: [],
      });
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
