import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Node } from "../../common/node";
import { masterOf } from "../../components/config/plan";
import type { RawConfig } from "../../components/config/schema";
import { blueprint } from "../../components/distributions";
import type { Blueprint, PlaybookSpec } from "../../components/distributions/distribution";
import { certificateFolder } from "../support/certificates";
import { type Ask, CHECKOUT, InventedLab } from "./invented-lab";
import { isImage, type Provided, shortfalls } from "./shortfalls";

const master = { role: "master" };
const lab = (config: RawConfig) => blueprint({ machine: { cpus: 4, memory: "16GiB" }, ...config }, "test");

/** Runs the lab's own script on each node. */
async function prepare(hosts: InventedLab, { plan, distribution }: Blueprint) {
  const asks: Ask[] = [];
  for (const node of plan.nodes) asks.push(...(await hosts.script(node.fqdn, distribution.guest.prepare(plan, node))));
  return asks;
}

async function provided(hosts: InventedLab, { plan, distribution }: Blueprint, bake = distribution.image.script(plan)) {
  const names = (node: Node) => distribution.guest.images(plan, node).map(({ name }) => name);
  return {
    baked: await hosts.script(masterOf(plan).fqdn, bake),
    preloaded: Object.fromEntries(plan.nodes.map((node) => [node.fqdn, names(node)])),
    labels: hosts.nodeLabels(),
  } satisfies Provided;
}

/** Runs a playbook, which must end well and have completed exactly these phases. */
async function play(hosts: InventedLab, inventory: string, playbook: string, phases: string[]) {
  const { exitCode, output, asks } = await hosts.playbook(inventory, playbook);
  assert.doesNotMatch(output, /PRIVATE KEY/);
  assert.equal(exitCode, 0, output.slice(output.lastIndexOf("\nTASK")).slice(0, 4000));
  const status = output.slice(output.lastIndexOf("INSTALLER STATUS"));
  assert.deepEqual(status.match(/^\S.*?(?= +: Complete)/gm), phases, status);
  return asks;
}

const titles = ({ phases }: PlaybookSpec) => phases.map(({ title }) => title);

/** The hosts on which the installer has had this package installed. */
function hostsWith(asks: Ask[], pattern: RegExp) {
  return [
    ...new Set(asks.filter(({ kind, name }) => kind === "package" && pattern.test(name)).map(({ host }) => host)),
  ].sort();
}

/** The images that the lab preloads and the installer has not named. A recording that misses a part shows here. */
function unnamedImages(asks: Ask[], { preloaded }: Provided) {
  const named = asks.filter(({ kind }) => kind === "image");
  const all = [...new Set(Object.values(preloaded).flat())];
  return all.filter((image) => !named.some(({ name }) => isImage(image, name)));
}

/** Only a build names it. */
const BUILDER = "quay.io/openshift/origin-docker-builder:v3.11";

/** Declares the tests of one shape, whose node `joining` comes after the install. Later tests can use its cluster. */
function installs(config: RawConfig, joining?: string, before = "") {
  const whole = lab(config);
  const { plan, distribution } = whole;
  const runs = distribution.installer.playbooks(plan);
  const late = plan.nodes.find(({ name }) => name === joining);
  const first = plan.nodes.filter((node) => node !== late);
  const inventory = distribution.installer.inventory({ ...plan, nodes: first });
  const members = first.filter(({ role }) => role !== "lb").map(({ fqdn }) => fqdn);
  const cluster = { whole, history: [] as Ask[], hosts: undefined as unknown as InventedLab };

  it("runs prerequisites.yml to its end", async () => {
    cluster.hosts = await InventedLab.create(whole);
    await cluster.hosts.script(masterOf(plan).fqdn, before);
    cluster.history.push(...(await prepare(cluster.hosts, whole)));
    const asks = await play(cluster.hosts, inventory, runs.prerequisites.playbook, titles(runs.prerequisites));
    cluster.history.push(...asks);
    // It has no phase of its own. Its last play installs this.
    assert.deepEqual(hostsWith(asks, /^skopeo$/), members.sort());
  });

  it("runs every phase of deploy_cluster.yml", async () => {
    const asks = await play(cluster.hosts, inventory, runs.install.playbook, titles(runs.install));
    cluster.history.push(...asks);
    assert.deepEqual(hostsWith(asks, /^origin-hyperkube/), members.sort());
  });

  if (late) {
    it(`runs every phase of scaleup.yml for ${joining}`, async () => {
      const phases = ["Initialization", "Node Bootstrap Preparation", "Node Join"];
      const asks = await play(cluster.hosts, distribution.installer.inventory(plan, late), runs.join.playbook, phases);
      cluster.history.push(...asks);
      assert.deepEqual(hostsWith(asks, /^origin-hyperkube/), [late.fqdn]);
    });
  }

  it("lacks no package, image or program", async () => {
    const ours = await provided(cluster.hosts, whole);
    assert.deepEqual(shortfalls(cluster.history, ours), []);
    assert.deepEqual(unnamedImages(cluster.history, ours), [BUILDER]);
  });
  return cluster;
}

describe("what the lab prepares, judged by the real openshift-ansible", function () {
  this.timeout(900_000);

  describe("the default shape", () => {
    const cluster = installs({}, "node02");
    const { plan, distribution } = cluster.whole;

    it("would lack a package that left the prepared image", async () => {
      const bake = distribution.image.script(plan).replace(" dnsmasq ", " ");
      const found = shortfalls(cluster.history, await provided(cluster.hosts, cluster.whole, bake));
      assert.match(found.join("\n"), /^The prepared image lacks dnsmasq \(roles\/openshift_node\/.*\)$/);
    });

    it("would lack an image that left a node's preload", async () => {
      const ours = await provided(cluster.hosts, cluster.whole);
      const [first] = Object.keys(ours.preloaded);
      ours.preloaded[first] = ours.preloaded[first].filter((name) => !name.includes("haproxy-router"));
      assert.match(
        shortfalls(cluster.history, ours).join("\n"),
        /^The preload of master01\S* lacks \S*haproxy-router.*$/,
      );
    });

    it("would lack a program that the first master did not get in time", async () => {
      const history = cluster.history.filter(({ name, by }) => by || !name.startsWith("ansible-2"));
      const found = shortfalls(history, await provided(cluster.hosts, cluster.whole));
      assert.match(found.join("\n"), /^master01\S* lacks ansible, for the program ansible-playbook.*$/);
    });
  });

  describe("all in one, with named certificates", () => {
    const [certfile, keyfile] = ["crt", "key"].map((ending) => `/opt/okd-lab/installer/any.${ending}`);
    const variables = { openshift_master_named_certificates: [{ certfile, keyfile, cafile: certfile }] };
    const config = { nodes: { master01: master }, sources: { installer: CHECKOUT }, install: { variables } };
    const cluster = installs(config, undefined, "cp /shared/any.* /opt/okd-lab/installer");

    it("has had the certificate read by pyOpenSSL", () =>
      assert.ok(cluster.history.some(({ name, by }) => name === "OpenSSL" && by.includes("named_certificates"))));
  });

  describe("a cluster with its own names, files, groups and components", () => {
    const files = certificateFolder("login.corp.test");
    const given = (name: string) => readFileSync(join(files, name), "utf8").trim();
    const beside = (name: string) => `{{ inventory_dir }}/${name}`;
    const certificate = {
      certfile: beside("certs/site.crt"),
      keyfile: beside("certs/site.key"),
      cafile: beside("certs/site.crt"),
    };
    const ldap = {
      name: "directory",
      kind: "LDAPPasswordIdentityProvider",
      url: "ldaps://{{ site }}/?uid",
      attributes: { id: ["dn"] },
    };
    const role = (name: string) => `node-role.kubernetes.io/${name}=true`;
    const group = { openshift_node_group_name: "batch" };
    const cluster = installs(
      {
        nodes: {
          master01: master,
          node01: { variables: group },
          batch01: { variables: { ...group, openshift_node_debug_level: 7 } },
        },
        install: {
          components: ["metrics", "logging"],
          files,
          variables: {
            site: "directory.corp.test",
            openshift_master_cluster_hostname: "api.corp.test",
            openshift_master_cluster_public_hostname: "login.corp.test",
            openshift_master_default_subdomain: "apps.corp.test",
            openshift_master_htpasswd_users: { ann: "{SHA}AAAA" },
            openshift_hosted_registry_storage_kind: "nfs",
            openshift_hosted_registry_storage_nfs_directory: "/srv/volumes",
            openshift_node_groups: [
              { name: "node-config-master-infra", labels: [role("master"), role("infra")] },
              { name: "batch", labels: [role("compute"), "tier=batch"] },
            ],
          },
          expressions: {
            openshift_master_identity_providers: [{ name: "file", kind: "HTPasswdPasswordIdentityProvider" }, ldap],
            openshift_master_ldap_ca_file: beside("certs/site.crt"),
            openshift_master_named_certificates: [certificate],
            openshift_hosted_router_certificate: certificate,
          },
        },
      },
      "batch01",
    );
    const onMaster = (path: string) => cluster.hosts.read("master01.okd.test", `/etc/origin/master/${path}`).trim();

    it("has had the files put where the master reads them", () => {
      assert.equal(onMaster("named_certificates/site.key"), given("certs/site.key"));
      assert.equal(onMaster("directory_ldap_ca.crt"), given("certs/site.crt"));
    });

    it("has had the names and the evaluated expressions written into the master's config", () => {
      const config = onMaster("master-config.yaml");
      assert.match(config, /masterPublicURL: https:\/\/login\.corp\.test:8443/);
      assert.match(config, /masterURL: https:\/\/api\.corp\.test:8443/);
      assert.match(config, /url: ldaps:\/\/directory\.corp\.test\/\?uid/);
    });

    it("has had one node's variables applied to that node alone", () => {
      const levelOn = (node: string) =>
        /DEBUG_LOGLEVEL=(\d+)/.exec(cluster.hosts.read(`${node}.okd.test`, "/etc/sysconfig/origin-node"))?.[1];
      assert.deepEqual(["node01", "batch01"].map(levelOn), ["2", "7"]);
      assert.equal(cluster.hosts.nodeLabels()["batch01.okd.test"].tier, "batch");
    });
  });

  describe("three masters behind a load balancer", () => {
    const nodes = {
      master01: master,
      master02: master,
      master03: master,
      lb01: { role: "lb" },
      node01: {},
      node02: {},
    };
    const cluster = installs({ nodes }, "node02");

    it("has had haproxy installed there", () =>
      assert.deepEqual(hostsWith(cluster.history, /^haproxy$/), ["lb01.okd.test"]));
  });

  // Here each role has nodes of its own, so an image that is preloaded in the wrong place shows.
  describe("infra nodes", () => {
    const nodes = { master01: master, infra01: { role: "infra" }, infra02: { role: "infra" }, node01: {} };
    const cluster = installs({ nodes }, "infra02");

    /** The installer calls patch only to keep a user's edit of a config map that it is told to replace. */
    const EDITED_CONFIG = `oc apply -n openshift-logging -f - <<<'${JSON.stringify({
      kind: "ConfigMap",
      metadata: { name: "logging-fluentd" },
      data: { "throttle-config.yaml": "edited: true\n" },
    })}'`;

    const on = (...names: string[]) => ({
      variables: Object.fromEntries(names.map((name) => [`openshift_${name}`, true])),
    });
    const components: { name: string; phase: string; install: object; uses?: string[]; before?: string }[] = [
      { name: "monitoring", phase: "Cluster Monitoring Operator", install: { components: ["monitoring"] } },
      { name: "the service catalog", phase: "Service Catalog Install", install: { components: ["service-catalog"] } },
      { name: "metrics-server", phase: "metrics-server Install", install: { components: ["metrics-server"] } },
      { name: "the registry console", phase: "Hosted Install", install: on("hosted_manage_registry_console") },
      {
        name: "Hawkular's metrics",
        phase: "Metrics Install",
        install: { components: ["metrics"], ...on("metrics_install_hawkular_agent") },
        uses: ["keytool", "passlib"],
      },
      {
        name: "logging",
        phase: "Logging Install",
        install: { components: ["logging"], ...on("logging_install_eventrouter", "logging_fluentd_replace_configmap") },
        uses: ["keytool", "patch"],
        before: EDITED_CONFIG,
      },
    ];
    for (const { name, phase, install, uses = [], before = "" } of components) {
      it(`installs ${name}, and lacks nothing`, async () => {
        const { hosts, history } = cluster;
        const withIt = lab({ nodes, install });
        const { plan, distribution } = withIt;
        const [playbook] =
          distribution.installer.playbooks(plan).install.phases.find(({ title }) => title === phase)?.resume ?? [];
        await hosts.script(masterOf(plan).fqdn, before);
        const prepared = await prepare(hosts, withIt);
        const asks = await play(hosts, distribution.installer.inventory(plan), playbook, ["Initialization", phase]);
        // The other components' packages and images are left out, so that none makes up for this one's.
        const all = [...history, ...prepared, ...asks];
        const ours = await provided(hosts, withIt);
        assert.deepEqual(shortfalls(all, ours), []);
        assert.deepEqual(unnamedImages(all, ours), [BUILDER]);
        for (const used of uses)
          assert.ok(
            asks.some((ask) => ask.name === used),
            `${used} was not used`,
          );
      });
    }
  });
});
