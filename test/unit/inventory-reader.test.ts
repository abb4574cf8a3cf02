import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UsageError } from "../../common/errors";
import { readInventory } from "../../components/import/inventory";
import { scratchFolder } from "../support/project";

const FIXTURES = "test/unit/inventories";
const fixture = (path: string) => readInventory(join(FIXTURES, path));
type Tree = Record<string, string | Buffer>;

describe("the inventory reader", () => {
  let folder: string;
  beforeEach(() => (folder = scratchFolder()));
  afterEach(() => rmSync(folder, { recursive: true }));

  /** Writes `hosts` and the files beside it, and returns its path. */
  function write(hosts: string | Buffer, beside: Tree = {}) {
    for (const [path, content] of Object.entries({ hosts, ...beside })) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content);
    }
    return join(folder, "hosts");
  }

  function assertRefused(path: string, message: RegExp) {
    assert.throws(
      () => readInventory(path),
      (error: Error) => {
        assert.ok(error instanceof UsageError, error.stack);
        assert.match(error.message, message);
        assert.doesNotMatch(error.message, /hunter2/);
        return true;
      },
    );
  }

  describe("with INI", () => {
    const inventory = () => fixture("ini/hosts");

    it("writes out ranges, and keeps the hosts in their order", () => {
      const masters = ["master01.example.com", "master02.example.com", "master03.example.com"];
      const others = ["infra-a", "infra-b", "node0", "node5", "node10"].map((name) => `${name}.example.com`);
      assert.deepEqual([...inventory().hosts.keys()], ["localhost", ...masters, "lb", ...others]);
      assert.deepEqual(Object.fromEntries(inventory().groups), {
        all: { hosts: [], children: ["ungrouped", "OSEv3"] },
        ungrouped: { hosts: ["localhost"], children: [] },
        OSEv3: { hosts: [], children: ["masters", "nodes", "etcd", "lb", "new_nodes"] },
        masters: { hosts: masters, children: [] },
        nodes: { hosts: [...masters, ...others], children: [] },
        etcd: { hosts: [], children: ["masters"] },
        lb: { hosts: ["lb"], children: [] },
        new_nodes: { hosts: [], children: [] },
      });
      assert.deepEqual(inventory().hosts.get(masters[0])?.groups, ["OSEv3", "etcd", "nodes", "masters"]);
      assert.equal(inventory().folder, resolve(FIXTURES, "ini"));
    });

    it("reads Python's literals, and keeps anything else as text", () => {
      assert.deepEqual(inventory().hosts.get("infra-a.example.com")?.variables, {
        openshift_deployment_type: "origin",
        openshift_release: 3.1,
        openshift_image_tag: "v3.10",
        openshift_master_api_port: 443,
        openshift_disable_check: "disk_availability,memory_availability # but not a text.",
        os_firewall_use_firewalld: true,
        openshift_use_crio: "false",
        openshift_master_identity_providers: [
          {
            name: "directory",
            login: "true",
            insecure: false,
            attributes: { id: ["dn"] },
            url: "ldap://ldap.example.com/dc=example?uid",
          },
        ],
        openshift_master_ca_certificate: { certfile: "{{ inventory_dir }}/ca.crt" },
        openshift_master_audit_config: '{"enabled": true}',
        openshift_master_default_subdomain: "apps.{{ zone }}",
        openshift_hosted_registry_storage_s3_accesskey: "",
        ansible_port: 2222,
        openshift_node_labels: { region: "infra" },
        glusterfs_devices: ["/dev/sdb"],
      });
    });

    it("gives a host's variables to a group of the same name, once that has a section", () => {
      const { hosts } = readInventory(write("[all:children]\nlb\n[etcd]\nlb early=1\n[lb]\nlb late=2\nother"));
      assert.deepEqual(hosts.get("lb")?.variables, { early: 1, late: 2 });
      assert.deepEqual(hosts.get("other")?.variables, { late: 2 });
    });

    it("takes the quotes off a host's line before it reads a literal", () => {
      const { openshift_schedulable, weight, note } = inventory().hosts.get("node5.example.com")?.variables ?? {};
      assert.deepEqual([openshift_schedulable, weight, note], [true, 2, "two words"]);
    });
  });

  it("reads YAML 1.1, with merges, repeated keys and !unsafe", () => {
    const { hosts } = fixture("yaml/hosts.yml");
    assert.deepEqual(hosts.get("master.example.com")?.groups, ["OSEv3", "etcd", "nodes", "masters"]);
    assert.deepEqual(hosts.get("node2.example.com"), {
      name: "node2.example.com",
      groups: ["OSEv3", "nodes"],
      variables: {
        ansible_user: "centos",
        openshift_release: "3.11",
        openshift_use_crio: false,
        answer: "n",
        mode: 420,
        window: 90,
        since: "2019-03-01",
        account: "123456789012345678901",
        openshift_master_identity_providers: [{ name: "htpasswd", kind: "HTPasswdPasswordIdentityProvider" }],
        log_format: "{{.Name}}",
        repeated: "last",
        openshift_node_group_name: "node-config-compute",
        openshift_schedulable: true,
      },
      unsafe: ["log_format"],
    });
  });

  it("ends a block of text with a line break only if the file has one there", () => {
    const read = (value: string) => readInventory(write("a", { "host_vars/a": `key: ${value}` })).hosts.get("a");
    const keys = ["|\n  text\n", "|\n  text", "!unsafe >\n  text"].map((value) => read(value)?.variables.key);
    assert.deepEqual(keys, ["text\n", "text", "text"]);
  });

  it("reads JSON", () => {
    const { variables, unsafe } = fixture("json/hosts.json").hosts.get("master.example.com") ?? {};
    assert.deepEqual([variables, unsafe], [{ size: 1000, answer: "no", format: "{{.Name}}" }, ["format"]]);
  });

  it("follows Ansible's precedence", () => {
    assert.deepEqual(fixture("layers/hosts").hosts.get("node1")?.variables, {
      all: "all",
      parent: "OSEv3",
      child: "nodes",
      labels: { b: 2 },
      later_name: "green",
      priority: "amber",
      all_file: "all",
      group_file: "OSEv3",
      later_file: "second",
      child_file: "nodes",
      host_line: "line",
      host_file: "file",
    });
  });

  it("reads a folder of inventories", () => {
    const { hosts, folder } = fixture("folder");
    assert.equal(folder, resolve(FIXTURES, "folder"));
    assert.deepEqual(
      [...hosts.values()].map(({ name, variables }) => [name, variables]),
      [
        ["master1", { role: "master", openshift_deployment_type: "openshift-enterprise" }],
        ["node1", { openshift_deployment_type: "openshift-enterprise" }],
      ],
    );
  });

  const savings: Record<string, (text: string) => string | Buffer> = {
    "a byte order mark": (text) => `\ufeff${text}`,
    "Windows' line ends": (text) => text.replaceAll("\n", "\r\n"),
    "UTF-16": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
    "a comment in Latin-1": (text) => Buffer.from(`# Zürich\n${text}`, "latin1"),
  };
  for (const [saving, save] of Object.entries(savings)) {
    it(`reads a file with ${saving} like a clean one`, () => {
      for (const path of ["ini/hosts", "yaml/hosts.yml"]) {
        const saved = write(save(readFileSync(join(FIXTURES, path), "utf8")));
        assert.deepEqual(readInventory(saved).hosts, fixture(path).hosts);
      }
    });
  }

  it("takes __proto__ for a name like any other", () => {
    const path = write("[__proto__]\nconstructor __proto__=\"{'__proto__': {'polluted': 1}}\"", {
      "group_vars/__proto__": "a: { __proto__: { polluted: 1 } }",
    });
    const variables = readInventory(path).hosts.get("constructor")?.variables;
    assert.equal(
      JSON.stringify(variables),
      '{"a":{"__proto__":{"polluted":1}},"__proto__":{"__proto__":{"polluted":1}}}',
    );
    assert.ok(!("polluted" in {}));
  });

  it("opens no file that a name leads to outside host_vars, and none of a group without hosts", () => {
    const path = write("../outside\n[spare]", {
      outside: "leaked: 1",
      "host_vars/other": "",
      "group_vars/spare": "$ANSIBLE_VAULT;1.1;AES256",
    });
    assert.deepEqual(readInventory(path).hosts.get("../outside")?.variables, {});
  });

  it("takes 5,000 hosts", () => {
    assert.equal(readInventory(write("[nodes]\nnode[1:5000] a=1")).hosts.size, 5000);
  });

  describe("refuses", () => {
    const VAULT = "$ANSIBLE_VAULT;1.1;AES256\n6162636465\n";
    const levels = (count: number, line: (level: number) => string) =>
      Array.from({ length: count }, (_, level) => line(level)).join("\n");
    const tenOf = (level: number) => Array(10).fill(`*a${level}`).join(",");
    const bomb = `a0: &a0 [x]\n${levels(12, (level) => `a${level + 1}: &a${level + 1} [${tenOf(level)}]`)}`;
    const many = levels(2000, (level) => `v${level}=1`);

    const cases: [what: string, hosts: string | Buffer, message: RegExp, beside?: Tree][] = [
      ["an empty file", "# Nothing yet\n", /hosts lists no hosts\. Name the file that you give/],
      ["a file of variables", "---\noreg_auth_password: hunter2\n", /lists no hosts.*not one of group_vars/],
      ["groups that a script fills", "[OSEv3:children]\ntag_a\n[tag_a]", /lists no hosts\. A dynamic.*--list -y/],
      ["prose", "\nThe password is hunter2.", /hosts, line 2, is not a host followed by NAME=VALUE/],
      ["a code fence", "```ini\na\n```", /starts with a Markdown code fence/],
      ["a comment as in JavaScript", "// Hosts\n{}", /starts with a \/\/ comment/],
      ["a binary file", Buffer.from([0x1f, 0x8b, 8, 0, 0]), /is not a text file/],
      ["a value in Latin-1", Buffer.from("a\nb city=Zürich", "latin1"), /line 2, is not UTF-8 text/],
      ["a playbook", "- hosts: all\n  tasks: []", /holds a playbook/],
      ["another list", '[{"a": 1}]', /holds no map of groups/],
      ["a stack file", readFileSync("Pulumi.dev.yaml"), /is a stack file/],
      ["an encrypted inventory", VAULT, /hosts is encrypted with Ansible Vault.*ansible-vault decrypt/],
      ["encrypted group_vars", "a", /all\/vault\.yml is encrypted/, { "group_vars/all/vault.yml": VAULT }],
      [
        "an encrypted value",
        "a",
        /all\.yml, line 3, has a value of providers that is encrypted.*put a value for the lab/,
        { "group_vars/all.yml": "a: hunter2\nproviders:\n- password: !vault |\n    $ANSIBLE_VAULT;1.1;AES256\n" },
      ],
      [
        "an encrypted value in JSON",
        '{"all": {"vars": {"key": {"__ansible_vault": "x"}}}}',
        /of key that is encrypted/,
      ],
      ["a plugin's settings", "plugin: aws_ec2\naws_secret_key: hunter2", /plugin, which is never run.*--list -y/],
      ["a script's output", '{"_meta": {"hostvars": {}}}', /dynamic inventory's JSON.*--list -y/],
      ["a section with a space", "[OSEv3: vars]", /line 1, is no section/],
      ["a section of an unknown kind", "a\n[OSEv3:var]", /line 2, is no section/],
      ["a child without a section", "[OSEv3:children]\nmaster\n[masters]\na", /line 2, names the group master,/],
      ["variables of an unknown group", "a\n[osev3:vars]", /line 2, names the group osev3,/],
      ["a variable among the children", "[a:children]\npassword=hunter2", /line 2, is not the name of one group/],
      ["a variable among the hosts", "[a]\npassword=hunter2", /line 2, sets a variable where a host should be/],
      ["a value over two lines", "[all:vars]\nusers=[\n'hunter2']", /line 3, is not NAME=VALUE/],
      ["an open quote", "a password='hunter2", /line 1, leaves a quote open/],
      ["a no-break space in INI", "a\u00a0password=hunter2", /line 1, has a no-break space/],
      ["a no-break space in YAML", "all:\n\u00a0\u00a0hosts: a", /line 2, has a no-break space/],
      ["a priority that is no number", "[all:vars]\nansible_group_priority=hunter2", /line 2, must give .* number/],
      ["a loop of groups", "[a:children]\nb\n[b:children]\na\n[a]\nh", /puts the group a inside itself/],
      ["a range without an end", "n[1:].a", /line 1, has a host range that Ansible cannot read/],
      ["a range of unequal widths", "n[01:100]", /has a host range/],
      ["a range with a dash", "n[1-3]", /has a host range/],
      ["a host without a name", "'' a=1", /line 1, has a host's name that is empty/],
      ["broken YAML", "all:\n  vars:\n    a: hunter2: b", /line 3, is not valid YAML\. Check the indent/],
      ["an unquoted template", "all:\n  vars:\n    a: {{ hunter2 }}", /line 3, is not valid YAML\. Quote a value/],
      [
        "an unknown tag",
        "all:\n  vars:\n    a: !hunter2 b",
        /line 3, is not valid YAML\. Quote text that starts with !/,
      ],
      [
        "an unknown alias",
        "all:\n  vars:\n    a: *hunter2",
        /line 3, is not valid YAML\. Quote text that starts with \*/,
      ],
      ["a tab in YAML", "all:\n  hosts: a\n\tvars:", /line 3, is not valid YAML\. Indent with spaces/],
      ["two documents", "---\nall:\n---\nall:", /Keep one document/],
      ["hosts as a list", "all:\n  hosts:\n  - a", /line 2, must have a map under hosts/],
      ["a child as a list", "all:\n  children:\n    a: [b]", /must give the group a a map/],
      ["a host's variables as in INI", "all:\n  hosts:\n    a: password=hunter2", /must list the hosts of all/],
      ["group_vars as in INI", "a", /group_vars\/all must hold a YAML map/, { "group_vars/all": "password=hunter2" }],
      ["a line over 1 MiB", "x".repeat(2 ** 20 + 1), /line 1, is over the limit of 1 MiB for a line/],
      ["a huge range", "n[1:99999999]", /line 1, takes the inventory over the limit of 5,000 hosts/],
      ["ranges that multiply", "n[1:999]-[1:999]-[1:999]", /limit of 5,000 hosts/],
      ["the 5,001st host", "n[1:5000]\nlast", /line 2, takes the inventory over the limit of 5,000 hosts/],
      ["aliases that multiply", "a", /line 7, takes a6 over the limit of 4 MiB/, { "group_vars/all": bomb }],
      ["a value inside itself", "all:\n  vars:\n    a: &a [*a]", /nests a more than 50 deep/],
      ["a group inside its own anchor", "a: &a\n  children:\n    b: *a", /nests groups more than 50 deep/],
      ["a long chain of groups", `h\n${levels(60, (n) => `[g${n}]\n[g${n + 1}:children]\ng${n}`)}`, /than 50 levels/],
      ["too many variables", `n[1:5000] ${many.replaceAll("\n", " ")}`, /over the limit of 5,000,000 variables/],
      [
        "a host's variables over 4 MiB",
        `h\n[all:vars]\n${levels(5, (n) => `v${n}=${"x".repeat(1e6)}`)}`,
        /gives h variables over the limit/,
      ],
    ];
    for (const [what, hosts, message, beside] of cases) it(what, () => assertRefused(write(hosts, beside), message));

    it("a script, without running it", () => {
      writeFileSync(join(folder, "ec2.sh"), `#!/bin/sh\ntouch '${folder}/ran'`, { mode: 0o755 });
      assertRefused(join(folder, "ec2.sh"), /is a script, and a dynamic inventory is never run.*--list -y/);
      assertRefused(folder, /ec2\.sh is a script.*\nIf it is no part of the inventory, name a file/);
      assert.ok(!existsSync(join(folder, "ran")));
    });

    it("a file over 64 MiB", () => {
      truncateSync(write(""), 64 * 2 ** 20 + 1);
      assertRefused(join(folder, "hosts"), /over the limit of 64 MiB/);
    });

    it("a path with nothing to read", () => {
      assertRefused(join(folder, "missing"), /missing does not exist/);
      assertRefused("/dev/null", /is not a plain file/);
      symlinkSync("loop", join(folder, "loop"));
      assertRefused(join(folder, "loop"), /cannot be read \(ELOOP\)/);
    });

    it("a folder whose only inventory Ansible passes over", () => {
      writeFileSync(join(folder, "hosts.ini"), "a");
      assertRefused(folder, /passes over \.ini, \.cfg and \.txt files, so name the file itself/);
    });
  });
});
