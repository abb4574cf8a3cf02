import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { parse } from "yaml";
import { ConfigError } from "../../common/errors";
import { FILES_MAY_BE_ABSENT, INVENTORY_FOLDER } from "../../common/playbook";
import { hostEntries } from "../../components/config/hosts";
import type { RawConfig } from "../../components/config/schema";
import { blueprint } from "../../components/distributions";
import { labDestinations } from "../../components/distributions/destinations";
import { installerFileScripts } from "../../components/distributions/installer-inputs";
import { guestProxy } from "../../components/distributions/scripts";
import { offlineProvider, refusalsOf, register } from "../support/mocks";
import { scratchFolder } from "../support/project";

const lab = (raw: RawConfig) => blueprint(raw, "test");
const master = { role: "master" };
const beside = (name: string) => `{{ inventory_dir }}/${name}`;

function assertProblems(raw: RawConfig, ...expected: RegExp[]) {
  let found: string[] = [];
  try {
    lab(raw);
  } catch (error) {
    assert.ok(error instanceof ConfigError, error as Error);
    found = error.problems.map(({ key, message }) => `${key} ${message}`);
  }
  assert.equal(found.length, expected.length, found.join("\n"));
  for (const pattern of expected)
    assert.ok(
      found.some((problem) => pattern.test(problem)),
      `${pattern} in ${found.join("\n")}`,
    );
}

/** Text that Ansible leaves alone comes back as `{ text }`. */
function inventory(raw: RawConfig, joining?: string) {
  const { plan, distribution } = lab(raw);
  const node = plan.nodes.find(({ name }) => name === joining);
  const customTags = [{ tag: "!unsafe", resolve: (text: string) => ({ text }) }];
  const { all } = parse(distribution.installer.inventory(plan, node), { customTags });
  return all.children.OSEv3 ?? all;
}

function folderWith(files: Record<string, string | Buffer>) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** What a change does to those steps of a built lab that the pattern names. */
async function effect(built: RawConfig, changed: RawConfig, pattern = /install|prereq|membership|users|registry$/) {
  const [olds, news] = [(await register(built)).found, (await register(changed)).found];
  const lines = [...olds.keys()].filter((name) => !news.has(name)).map((name) => `delete ${name}`);
  for (const [name, { type, inputs }] of news) {
    const [old, urn] = [olds.get(name)?.inputs, `urn:pulumi:dev::okd-lab::${type}::${name}`];
    if (!old) lines.push(`create ${name}`);
    else if (!pattern.test(name) || type.includes("kubernetes")) continue;
    else if ((await offlineProvider.check?.(urn, old, inputs))?.failures?.length) lines.push(`refuse ${name}`);
    else if ((await offlineProvider.diff?.("", urn, old, inputs))?.changes) lines.push(`update ${name}`);
  }
  return lines.map((line) => line.replace("lab-", "")).sort();
}

const RERUN = ["update install", "update prerequisites"];

describe("install.expressions", () => {
  for (const distribution of ["okd", "kubernetes"]) {
    it(`reach Ansible as templates at any depth on ${distribution}, and nothing else does`, () => {
      const raw = "{% raw %}{{ a }}{% endraw %}";
      const install = { expressions: { a: [{ b: "{{ c }}", d: null }] }, variables: { e: { vars: { a: raw } } } };
      const { vars, children } = inventory({
        distribution,
        install,
        nodes: { m: master, n: { variables: { a: raw } } },
      });
      assert.deepEqual([vars.a, vars.e], [[{ b: "{{ c }}", d: null }], { vars: { a: { text: "{{ a }}" } } }]);
      assert.deepEqual((children.nodes ?? children.workers).hosts["n.okd.test"].a, { text: "{{ a }}" });
    });
  }

  const mustBeKnown = `ansible_user openshift_master_default_subdomain openshift_master_cluster_hostname openshift_portal_net
    openshift_logging_install_logging openshift_enable_olm openshift_use_crio openshift_metrics_storage_kind oreg_url
    openshift_master_identity_providers openshift_node_groups openshift_master_htpasswd_users openshift_console_hostname
    container_runtime_docker_storage_setup_device`;
  for (const name of mustBeKnown.split(/\s+/)) {
    it(`cannot give ${name}`, () =>
      assertProblems(
        { install: { expressions: { [name]: "{{ a }}" } } },
        new RegExp(`^install\\.expressions\\.${name} has Jinja where the lab itself must know`),
      ));
  }

  it("are not misjudged where they have Jinja", () => {
    const expressions = {
      openshift_hosted_router_selector: "tier={{ tier }}",
      openshift_console_nodeselector: { tier: "{{ tier }}" },
      openshift_master_identity_providers: [{ kind: "GitHubIdentityProvider", clientID: "{{ id }}" }],
      openshift_master_named_certificates: ["{{ certificate }}"],
      openshift_master_ldap_ca_file: "{{ folder }}/ca.crt",
      openshift_logging_kibana_hostname: "logs.{{ openshift_master_default_subdomain }}",
    };
    assertProblems({ install: { expressions } });
  });

  it("are judged where they have none, and by their names", () => {
    const expressions = {
      both: 1,
      openshift_hostname: "{{ a }}",
      openshift_console_nodeselector: { a: "{{ b }}", c: "d" },
    };
    assertProblems(
      { install: { expressions, variables: { both: 1 } } },
      /^install\.expressions\.both is in install\.variables too/,
      /^install\.expressions\.openshift_hostname is refused/,
      /^install\.expressions\.openshift_console_nodeselector asks for labels/,
    );
  });

  it("run the installer again when a text becomes one", async () => {
    const built = { install: { variables: { a: "{% raw %}{{ b }}{% endraw %}" } } };
    assert.deepEqual(await effect(built, { install: { expressions: { a: "{{ b }}" } } }), RERUN);
  });
});

describe("install.files", () => {
  const withFiles = (files: unknown, expressions = {}) => ({ install: { files, expressions } });

  it("puts exactly its files on the master, for root alone, and leaves the lab's own", () => {
    const target = folderWith({ "install.yml": "ours" });
    const run = (input = "") => execFileSync("bash", ["-s"], { input: input.replace(INVENTORY_FOLDER, target) });
    const scripts = (files: unknown) => installerFileScripts(lab(withFiles(files)).plan);
    const listing = () => readdirSync(target, { recursive: true }).filter((name) => !String(name).startsWith("jobs"));
    const [odd, bytes] = ["-a b/it's $(é)", Buffer.from([0, 255, 13, 10])];
    const source = folderWith({ [odd]: bytes, "old/deep/empty": "" });
    run(scripts(source)?.script);
    assert.deepEqual(readFileSync(join(target, odd)), bytes);
    assert.deepEqual(
      [odd, "old"].map((name) => statSync(join(target, name)).mode & 0o777),
      [0o600, 0o700],
    );
    const next = scripts({ "./old": join(source, odd) });
    run(next?.script);
    assert.deepEqual(listing().sort(), ["install.yml", "old"]);
    run(next?.undo);
    assert.deepEqual(listing(), ["install.yml"]);
  });

  it("refuses a name that leaves the folder, is the lab's own, or clashes", () => {
    const file = join(folderWith({ a: "" }), "a");
    for (const name of [
      "../a",
      "/etc/a",
      "a/../..",
      "a/",
      "a\nb",
      "jobs/lock",
      "./install.yml",
      "registry/a",
      "group_vars/all",
    ]) {
      assertProblems(withFiles({ [name]: file }), /^install\.files\.[^]+ has the name /);
    }
    assertProblems(withFiles({ a: file, "a/b": file }), /clashes with a\./);
  });

  it("names what is missing", () => {
    const folder = folderWith({ "certs/ca.crt": "" });
    assertProblems(withFiles("/no/such"), /^install\.files names a folder, \/no\/such, that cannot be read: no such/);
    assertProblems(
      withFiles({ a: "/no/such", b: folder }),
      /^install\.files\.a names a file, \/no\/such,/,
      /not a plain/,
    );
    const named = { a: beside("certs"), b: [beside("certs/ca.crt")], openshift_master_ldap_ca_file: beside("ca.crt") };
    assertProblems(
      withFiles(folder, named),
      /^install\.expressions\.\w+_ca_file names the file ca\.crt, which install\.files lacks/,
    );
  });

  it("does without missing files for lab diff", () => {
    process.env[FILES_MAY_BE_ABSENT] = "1";
    try {
      assertProblems(withFiles({ a: "/no/such" }, { openshift_master_htpasswd_file: beside("a") }));
    } finally {
      Reflect.deleteProperty(process.env, FILES_MAY_BE_ABSENT);
    }
  });

  it("stops at its limits, and at a link to its own folder", () => {
    assertProblems(withFiles(folderWith({ a: Buffer.alloc(2 ** 20), b: "b" })), /over the limit of 1 MiB/);
    const many = Object.fromEntries(Array.from({ length: 201 }, (_, index) => [index, ""]));
    assertProblems(withFiles(folderWith(many)), /over the limit of 200 files/);
    const looping = scratchFolder();
    symlinkSync(".", join(looping, "self"));
    assertProblems(withFiles(looping), /cannot be read: too many symbolic links/);
  });

  it("is secret in every input, and there before the first playbook", async () => {
    const { found, nameOf } = await register(withFiles(folderWith({ a: "hush-hush" })));
    const clear = JSON.stringify(
      [...found.values()].map(({ inputs }) => inputs),
      (_key, each) => (pulumi.runtime.isRpcSecret(each) ? "" : each),
    );
    const encoded = Buffer.from("hush-hush").toString("base64");
    assert.ok(JSON.stringify(found.get("lab-installer-files")?.inputs).includes(encoded));
    assert.ok(!clear.includes(encoded) && !clear.includes("hush"));
    const awaited = found.get("lab-prerequisites")?.options.dependsOn as unknown[];
    assert.ok(awaited.map(nameOf).includes("lab-installer-files"));
  });

  it("runs the installer again for new content, and not for a new place", async () => {
    const built = withFiles(folderWith({ a: "1" }));
    assert.deepEqual(await effect(built, withFiles(folderWith({ a: "1" }))), []);
    assert.deepEqual(
      await effect(built, withFiles(folderWith({ a: "2" }))),
      [...RERUN, "update installer-files"].sort(),
    );
    assert.deepEqual(await effect(built, {}), ["delete installer-files", ...RERUN]);
  });
});

describe("an inventory's htpasswd users", () => {
  const inFile = (content: string | Buffer) => ({
    install: {
      files: folderWith({ users: content }),
      expressions: { openshift_master_htpasswd_file: beside("users") },
    },
  });
  const listed = (users: object) => ({ install: { variables: { openshift_master_htpasswd_users: users } } });

  it("are read from a file as people save it", () => {
    const { plan, distribution } = lab(inFile("\ufeffann:$apr1$a \r\n\r\n# bob:x\r\ncy:{SHA}b=\r\nann:$2b$c"));
    assert.deepEqual(distribution.access.passwords(plan)?.inventoryUsers, { ann: "$2b$c", cy: "{SHA}b=" });
  });

  it("have a bad line named by its number alone", () =>
    assertProblems(inFile("ann:$apr1$a\nhush:$6$hush"), /^(?!.*hush)\S+_file names a file whose line 2 has no hash/));

  it("are stored on every master as a secret, and kept from the installer", async () => {
    const nodes = { a: master, b: master, c: master, lb: { role: "lb" }, d: {} };
    const raw = { ...listed({ ann: "$apr1$a" }), nodes };
    const { script, targets } = (await register(raw)).found.get("lab-inventory-users")?.inputs ?? {};
    assert.ok(pulumi.runtime.isRpcSecret(script));
    assert.deepEqual(JSON.stringify(targets).match(/(?<="node":")\w+/g), ["a", "b", "c"]);
    assert.equal(inventory(raw).vars.openshift_master_htpasswd_users, undefined);
  });

  it("come, change and go without a run of the installer", async () => {
    const one = listed({ ann: "$apr1$a" });
    assert.deepEqual(await effect({}, one), ["create inventory-users"]);
    assert.deepEqual(await effect(one, {}), ["delete inventory-users"]);
    const changed = await effect(inFile("ann:$apr1$a"), inFile("bob:$apr1$a"));
    assert.deepEqual(changed, ["update installer-files", "update inventory-users"]);
  });
});

describe("a node's variables", () => {
  const on = (m: object, n: object) => ({ nodes: { m: { ...master, variables: m }, N: { variables: n } } });

  it("are that host's in the inventory, also when it joins, and are not in the plan's nodes", () => {
    const raw = on({}, { a: "hush", openshift_schedulable: false });
    const own = { openshift_node_group_name: "node-config-compute", a: "hush", openshift_schedulable: false };
    assert.deepEqual(inventory(raw).children.nodes.hosts["n.okd.test"], own);
    assert.deepEqual(inventory(raw, "n").children.new_nodes.hosts["n.okd.test"], own);
    assert.doesNotMatch(JSON.stringify(lab(raw).plan.nodes), /hush/);
  });

  it("are judged like the lab's", () =>
    assertProblems(
      on(
        { openshift_schedulable: false, a: "{{ b }}" },
        {
          openshift_portal_net: "10.9.0.0/16",
          ansible_host: "a",
          openshift_ip: "10.0.0.1",
          openshift_additional_ca: "/a",
        },
      ),
      /^nodes\.m\.variables\.a looks like a Jinja/,
      /^nodes\.m\.variables\.openshift_schedulable would keep pods off a master/,
      /^nodes\.n\.variables\.openshift_portal_net is the same for the whole cluster/,
      /^nodes\.n\.variables\.ansible_host is the lab's own/,
      /^nodes\.n\.variables\.openshift_ip is not this node's address/,
      /^nodes\.n\.variables\.openshift_additional_ca names a file/,
    ));

  it("run the installer again for a master, and are refused for a node that has joined", async () => {
    assert.deepEqual(await effect(on({}, {}), on({ a: 1 }, {})), RERUN);
    assert.deepEqual(await effect(on({}, {}), on({}, { a: 1 })), ["refuse n-membership"]);
    assert.deepEqual(await effect(on({}, { a: 1 }), on({}, {})), ["refuse n-membership"]);
  });

  it("may change for a node that gets a new disk, and come with a new node", async () => {
    const old = (await register(on({}, {}))).found.get("lab-n-membership")?.inputs;
    const rebuilt = (await register(on({}, { a: 1 }), { "lab-n-disk": "new" })).found.get("lab-n-membership");
    const checked = await offlineProvider.check?.(`urn:pulumi:dev::okd-lab::${rebuilt?.type}::n`, old, rebuilt?.inputs);
    assert.deepEqual(checked?.failures, []);
    const more = { nodes: { ...on({}, {}).nodes, o: { variables: { a: 1 } } } };
    assert.deepEqual(
      (await effect(on({}, {}), more)).filter((line) => !line.startsWith("create o")),
      [],
    );
  });
});

describe("a cluster's own host names", () => {
  const variables = {
    openshift_master_cluster_hostname: "api-int.okd.test",
    openshift_master_cluster_public_hostname: "Login.corp.test",
    openshift_master_default_subdomain: "apps.corp.test",
    openshift_console_hostname: "admin.corp.test",
    openshift_logging_kibana_hostname: "logs.apps.corp.test",
  };
  const nodes = {
    a: master,
    b: master,
    c: master,
    lb: { role: "lb" },
    d: { variables: { openshift_public_hostname: "d.corp.test" } },
  };
  const raw = { nodes, install: { variables }, proxy: { url: "http://proxy.test:3128" } };
  const exempt = "login.corp.test,admin.corp.test,d.corp.test,.apps.corp.test";

  it("are in the network's DNS and every node's hosts file, and no node's DNS passes them on", async () => {
    const { plan, distribution } = lab(raw);
    const names = hostEntries(plan, distribution.access.endpoints(plan)).map((entry) => entry.names.join(" "));
    assert.match(names[0], /^a\.okd\.test admin\.corp\.test console\.apps\.corp\.test/);
    assert.deepEqual(names.slice(3), ["lb.okd.test api-int.okd.test login.corp.test", "d.okd.test d.corp.test"]);
    const { found } = await register(raw);
    assert.match(
      String(found.get("lab-b-hosts")?.inputs.stdin),
      / lb\.okd\.test lb api-int\.okd\.test login\.corp\.test'/,
    );
    assert.match(
      distribution.guest.prepare(plan, plan.nodes[4]),
      /^address=\/apps\.corp\.test\/.*\nlocal=\/login\.corp\.test\/$/m,
    );
  });

  it("are the tunnel's destinations", () => {
    const namesAt = (port: number) =>
      labDestinations(lab(raw)).flatMap((each) => (each.port === port ? each.names : []));
    assert.ok(namesAt(8443).includes("login.corp.test"));
    assert.deepEqual(namesAt(443), ["a.okd.test", "admin.corp.test", ".apps.corp.test"]);
  });

  it("bypass the lab's proxy, and one that the variables set", () => {
    assert.ok(String(guestProxy(lab(raw).plan).NO_PROXY).endsWith(exempt));
    assert.ok(inventory(raw).vars.openshift_no_proxy.endsWith(exempt));
    const own = { ...variables, openshift_https_proxy: "http://other.test", openshift_no_proxy: ".a.test" };
    assert.equal(inventory({ ...raw, install: { variables: own } }).vars.openshift_no_proxy, `.a.test,${exempt}`);
  });

  it("bypass the proxy of builds", () => {
    const own = { ...variables, openshift_builddefaults_no_proxy: ".a.test" };
    const { vars } = inventory({ nodes, install: { variables: own } });
    assert.equal(vars.openshift_builddefaults_no_proxy, `.a.test,${exempt}`);
  });

  it("come with a warning that the workstation does not know them", () =>
    assert.match(lab(raw).warnings.join(), /the name login\.corp\.test, which on your workstation may lead to a real/));

  it("cannot change for the API of a built lab", async () => {
    const named = (name: string) => ({ install: { variables: { openshift_master_cluster_hostname: name } } });
    assert.deepEqual(await effect({}, named("api.okd.test"), /install/), ["refuse install"]);
    assert.deepEqual(await effect({}, named("master01.okd.test"), /install/), ["update install"]);
  });

  it("add no entry for a name that spells the master's address", async () => {
    const named = { install: { variables: { openshift_public_hostname: "okd.192-168-123-159.nip.io" } } };
    assert.deepEqual(await effect({}, named, /network|hosts|prepare/), []);
  });
});

describe("the registry on NFS", () => {
  const variables = {
    openshift_hosted_registry_storage_kind: "nfs",
    openshift_hosted_registry_storage_volume_size: "5Gi",
  };

  it("is the add-on's unless the variables name a server", () => {
    assert.deepEqual(inventory({ install: { variables } }).vars, inventory({}).vars);
    const { nfs } = lab({ install: { variables }, addons: { nfs: { volumes: 3 } } }).plan.addons;
    assert.deepEqual([nfs?.registry, nfs?.volumes], [true, 3]);
    for (const more of [
      { openshift_hosted_registry_storage_host: "a.test" },
      { openshift_hosted_manage_registry: false },
    ]) {
      assert.equal(lab({ install: { variables: { ...variables, ...more } } }).plan.addons.nfs, undefined);
    }
  });

  it("is moved there again after a changed file has run the installer", async () => {
    const withFile = (a: string) => ({ install: { variables, files: folderWith({ a }) } });
    assert.ok((await effect(withFile("1"), withFile("2"))).includes("update addon-nfs-registry"));
  });
});

describe("metrics and logging", () => {
  const machine = { cpus: 4, memory: "16GiB" };
  const components = ["metrics", "logging"];
  const variables = { openshift_metrics_install_metrics: true, openshift_logging_install_logging: true };

  it("are the same as components and as variables", async () =>
    assert.deepEqual(await effect({ machine, install: { variables } }, { machine, install: { components } }, /./), []));

  it("need room on the router's node, or on one that their selector allows", () => {
    assertProblems(
      { install: { components } },
      /^nodes\.master01\.cpus is 2, below the 4/,
      /memory is 8GiB, below the 16GiB/,
    );
    const selector = { openshift_metrics_cassandra_nodeselector: { "node-role.kubernetes.io/compute": "true" } };
    assertProblems({ install: { components: ["metrics"], variables: selector } }, /^nodes\.node01\.memory .* 12GiB/);
    for (const raw of [{ install: { components }, allowUndersized: true }, { install: { variables } }]) {
      assert.match(lab(raw).warnings.join(), /below the 16GiB that OKD with metrics and logging needs/);
    }
  });
});

describe("the API's port", () => {
  it("must be a number", () => {
    assertProblems({ install: { variables: { openshift_master_api_port: "443" } } });
    assertProblems({ install: { variables: { openshift_master_api_port: "${API_PORT}" } } }, /number of a port/);
  });
});

describe("variables that name a disk", () => {
  const DEVICE = "container_runtime_docker_storage_setup_device";
  const MOUNTS = "container_runtime_extra_storage";
  const disks = ["20GiB", "5GiB"];
  const withDisks = (variables: object, n: object = { disks }) => ({
    nodes: { m: { ...master, disks }, n },
    install: { variables },
  });

  it("need that disk on each node that gets them", () => {
    assertProblems(withDisks({ [DEVICE]: "vdb", [MOUNTS]: [{ device: "/dev/vdc", path: "/var/lib/origin" }] }));
    assertProblems(withDisks({ [DEVICE]: "/dev/vdb" }, {}), /names a disk that n lacks\. Add it to nodes\.n\.disks/);
    assertProblems(withDisks({ [DEVICE]: "/dev/vdb" }, { variables: { [DEVICE]: "" } }));
    assertProblems(withDisks({}, { variables: { [DEVICE]: "/dev/vdb" } }), /^nodes\.n\.variables\.\w+ names a disk/);
    assertProblems(withDisks({ [DEVICE]: "/dev/vda" }), /names a disk that m lacks/);
    assertProblems(withDisks({ [DEVICE]: "/dev/vdc" }), /too small/);
  });

  it("may not share a disk, or hide the preloaded images", () => {
    assertProblems(withDisks({ [DEVICE]: "vdb", [MOUNTS]: [{ device: "/dev/vdb", path: "/a" }] }), /twice/);
    for (const path of ["/var/lib/docker/", "/var", "/var/lib/docker/overlay2"]) {
      assertProblems(withDisks({ [MOUNTS]: [{ device: "/dev/vdb", path }] }), /over the preloaded images/);
    }
  });

  it("cannot be taken from a built master, which would not boot without its disk", async () => {
    const install = async (m: object) => (await register({ nodes: { m } })).found.get("lab-install")?.inputs ?? {};
    const [built, without] = [
      await install({ ...master, disks, variables: { [DEVICE]: "vdb" } }),
      await install(master),
    ];
    assert.match(await refusalsOf("Playbook", built, without), /nodes\.m\.variables\.\w+ would change from vdb/);
  });

  it("have Docker's disk set up by the lab, and not by the installer", () => {
    const raw = withDisks({}, { disks, variables: { [DEVICE]: "vdb" } });
    const { plan, distribution } = lab(raw);
    assert.deepEqual(
      plan.nodes.map((node) => distribution.guest.prepare(plan, node).includes("DEVICE=/dev/vdb")),
      [false, true],
    );
    assert.doesNotMatch(JSON.stringify([inventory(raw), inventory(withDisks({ [DEVICE]: "vdb" }))]), /vdb/);
  });
});
