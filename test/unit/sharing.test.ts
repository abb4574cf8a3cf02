import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { stringify } from "yaml";
import { filtered, filterFor } from "../../cli/diff/filter";
import { shareableInventories } from "../../cli/diff/inventory";
import { markdown } from "../../cli/diff/markdown";
import type { Preview } from "../../cli/diff/preview";
import { unreadKeys, withoutSecrets } from "../../cli/diff/stack-text";
import { effectOf } from "../../cli/diff/steps";
import { readBlueprint } from "../../cli/invocation";
import { privateValues } from "../../cli/private-values";
import { sharedConfig, sharedText } from "../../cli/support-files";
import { LabError } from "../../common/errors";
import { redacting } from "../../common/redact";
import { quote } from "../../common/shell";
import { isShareable } from "../../components/config/harmless";
import { readStackFile } from "../../components/config/stack-file";
import { blueprint } from "../../components/distributions";
import { ansibleYaml } from "../../components/distributions/inventory";
import { type Place, PLACES, put, templateFile, validValue, valuesWith, withPrefix } from "../support/markers";
import { register } from "../support/mocks";
import { blankDisk, PACKED_CONFIG, writeBlankPack } from "../support/packs";
import { scratchFolder } from "../support/project";
import { awkwardText, fc } from "../support/property";

type Config = Record<string, unknown>;

const PRIVATE = PLACES.filter((place) => !isShareable(place, "text"));
const nodes = () => ({ master01: { role: "master" }, node01: {} });

describe("what goes to other people", () => {
  const root = scratchFolder();

  /** Writes a project folder with this stack file. */
  function side(name: string, config: Config) {
    const folder = join(root, name);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "Pulumi.dev.yaml"), stringify({ config: withPrefix(config) }));
    const invocation = { stack: "dev", args: [], from: folder, config: join(folder, "Pulumi.dev.yaml") };
    return { folder, invocation, file: invocation.config };
  }

  /** The archive's config, and a log with these lines. `plain` is the config as Pulumi decrypts it. */
  async function archive(config: Config, lines: string[], plain: Config = config, inputs: unknown[] = []) {
    const { invocation, file } = side("support", config);
    const decrypting = { config: async () => withPrefix(plain) };
    const hide = redacting(await privateValues(invocation, decrypting, { passwords: [], inputs }));
    return [sharedConfig(file), lines.join("\n"), { lines }].map((content) => sharedText(content, hide)).join("");
  }

  /** The comment for a working tree that is refused. It is empty for one that is not. */
  function note(config: Config) {
    const { folder, invocation } = side("refused", config);
    try {
      readBlueprint(invocation);
      return "";
    } catch (error) {
      assert.ok(error instanceof LabError, error as Error);
      return markdown("main", [{ stack: "dev", note: filterFor([folder], "dev")(error.message), failed: true }]);
    }
  }

  /** The comment, with the real program's inputs on both sides, and every resource taken as changed. */
  async function comment(before: Config, after: Config) {
    const sides = [side("base", before), side("head", after)];
    const registered = [];
    for (const config of [before, after]) {
      const text = withoutSecrets(stringify({ config: withPrefix(config) }), "file", "okd-lab");
      registered.push((await register(readStackFile(text, "file").raw)).found);
    }
    const [olds, news] = registered;
    const state = (inputs: unknown) => ({
      custom: true,
      inputs: JSON.parse(
        JSON.stringify(inputs, (_key, each) => (pulumi.runtime.isRpcSecret(each) ? "[secret]" : each)),
      ),
    });
    const preview: Preview = {
      steps: [...news].map(([name, { type, inputs }]) => ({
        op: olds.has(name) ? "update" : "create",
        urn: `urn:pulumi:dev::okd-lab::${type}::${name}`,
        oldState: olds.has(name) ? state(olds.get(name)?.inputs) : undefined,
        newState: state(inputs),
      })),
    };
    const hide = filterFor([sides[0].folder, sides[1].folder], "dev", preview);
    return markdown("main", [{ stack: "dev", effect: filtered(effectOf(preview), hide) }]);
  }

  it("keeps these keys of the schema private", () => {
    assert.deepEqual(
      PRIVATE.map((place) => place.join(".")).filter((key) => !/(variables|expressions)\./.test(key)),
      [
        ...["nodes.node01.libvirtUri", "adminPassword"],
        ...["manifests.0.forUsers", "manifests.0.parameters.my_text", "install.files", "startFrom", "libvirtUri"],
        ...["guestImage", "installer", "rpms", "images", "client"].map((name) => `sources.${name}`),
        ...["proxy.url", "addons.registry.user", "addons.registry.password"],
      ],
    );
  });

  it("has no marker from any private or encrypted place in an archive or a refusal", async () => {
    const marker = "marker4hush";
    const values = fc.oneof(
      fc.constantFrom(...valuesWith(marker)),
      fc.tuple(awkwardText, awkwardText).map(([start, end]) => `${start}${marker}${end}`),
    );
    const check = async (place: Place, value: string, encrypted: boolean) => {
      const plain = put({}, place, value);
      const config = encrypted ? put({}, place, { secure: "v1:abc:def" }) : plain;
      const echoes = [value, JSON.stringify(value), quote(value), ansibleYaml({ value }), encodeURIComponent(value)];
      const shown = (await archive(config, echoes, plain)) + note(config);
      if (encrypted || PRIVATE.includes(place)) assert.doesNotMatch(shown, /marker4hush/);
      else if (value === marker) assert.match(shown, /marker4hush/);
    };
    for (const place of PLACES) for (const encrypted of [false, true]) await check(place, marker, encrypted);
    await fc.assert(fc.asyncProperty(fc.constantFrom(...PLACES), values, fc.boolean(), check));
  });

  it("has none from a text in the place of a map, an unknown key, or a slip under a harmless key", async () => {
    const url = "https://me:marker4hush@h.test";
    const slips: Config[] = [
      ...PLACES.filter(({ length }) => length > 1).map((place) => put({}, place.slice(0, -1), `${url} and more`)),
      { adminPasword: "marker4hush" },
      { domain: url },
      { addons: { registry: { url } } },
      { install: { variables: { "db_pass1:marker4hush": null, users: { marker4hush: "x" } } } },
      { install: JSON.stringify({ variables: { db_pass1: "marker4hush" } }) },
    ];
    for (const config of slips) assert.doesNotMatch((await archive(config, [])) + note(config), /marker4hush/);
  });

  it("has no marker from any private place in the comment, plain or encrypted", async () => {
    // A second hypervisor needs a bridge, forUsers must name an entry of users, and a pack brings its own config.
    const places = PRIVATE.filter((place) => !/^nodes.*libvirtUri$|forUsers$|^startFrom$/.test(place.join()));
    const marked = (round: string, encrypted: Place[]) => {
      const manifests = [{ path: templateFile("app") }];
      const config = { nodes: nodes(), manifests, addons: { registry: { url: "https://registry.test" } } };
      for (const [index, place] of places.entries()) {
        const marker = `hush${round}${index}marker`;
        // With a password in the proxy's URL, Pulumi would hide most texts whole.
        const value = place.join() === "proxy,url" ? `http://${marker}.test:3128` : validValue(place, marker);
        put(config, place, encrypted.includes(place) ? { secure: `v1:${marker}` } : value);
      }
      return config;
    };
    const property = fc.asyncProperty(fc.subarray(places), async (encrypted) => {
      const shown = await comment(marked("old", []), marked("new", encrypted));
      assert.match(shown, /<summary>[\w-]*prepare script/);
      assert.doesNotMatch(shown, /hush/);
    });
    await fc.assert(property, { numRuns: 3, examples: [[[]]], endOnFailure: true });
  });

  it("has neither a pack's path nor its variables in the comment", async () => {
    const starting = (name: string) => {
      const config = { ...PACKED_CONFIG, install: { variables: { db_pass1: `${name} hush` } } };
      return { startFrom: writeBlankPack({ config }, blankDisk(), join(scratchFolder(), `${name}-hush.pack`)) };
    };
    const shown = await comment(starting("old"), starting("new"));
    assert.match(shown, /install/);
    assert.doesNotMatch(shown, /hush/);
  });

  it("has nothing in an archive of what the installer's files hold, or of a node's variables in a program", async () => {
    const files = scratchFolder();
    writeFileSync(join(files, "token"), "first line\nmarker4hush-in-a-file\n");
    const inputs = [{ hostVariables: { node01: { token: "marker4hush-of-a-node" } } }];
    const config = { install: { files } };
    const shown = await archive(config, ["read marker4hush-in-a-file", "marker4hush-of-a-node"], config, inputs);
    assert.doesNotMatch(shown, /marker4hush/);
  });

  it("tells a reviewer which variables are set or have changed, and the harmless ones' values", async () => {
    const variables = { oreg_auth_password: "old-hush", kept: "kept-hush", debug_level: 2, note: "node01" };
    const more = {
      oreg_auth_password: "new-hush",
      added: "added-hush",
      debug_level: 4,
      openshift_use_crio_only: false,
    };
    const shown = await comment(
      { nodes: nodes(), install: { variables } },
      { nodes: nodes(), install: { variables: { ...variables, ...more } }, sources: { rpms: "http://m.test/hush" } },
    );
    assert.match(shown, /\n- +oreg_auth_password: \[set\]\n(.*\n)*\+ +oreg_auth_password: \[changed\]\n/);
    assert.match(shown, /\n\+ +added: \[set\]\n/);
    assert.match(shown, /\n\+ +debug_level: 4\n/);
    assert.match(shown, /\n\+ +openshift_use_crio_only: false\n/);
    assert.match(shown, /\n\+baseurl=\[secret\]\n/);
    assert.match(shown, /FQDN=node01\.okd\.test/);
    assert.doesNotMatch(shown, /hush/);
  });

  it("shows no password, key, hash or login of an inventory", () => {
    const vars = {
      oreg_auth_password: "hush",
      openshift_master_identity_providers: [{ kind: "LDAPPasswordIdentityProvider", bindPassword: "hush" }],
      openshift_hosted_registry_storage_s3_accesskey: "hush",
      openshift_hosted_registry_storage_s3_secretkey: "two\nlines of hush\n",
      openshift_master_htpasswd_users: { hush: "$apr1$hush" },
      openshift_http_proxy: "https://u:hush@host",
      oreg_url: "https://u:hush@host",
    };
    const [olds, news] = shareableInventories("", ansibleYaml({ all: { vars, hosts: { a: { pin: 1234 } } } }));
    assert.equal(news.match(/: \[set\]$/gm)?.length, 8);
    assert.doesNotMatch(olds + news, /hush|1234/);
  });

  it("shows all of the inventories that we write ourselves", () => {
    for (const name of ["okd", "kubernetes"]) {
      const { plan, distribution } = blueprint({ distribution: name, domain: "other.test" }, "test");
      const inventory = distribution.installer.inventory(plan);
      assert.equal(shareableInventories(inventory, inventory)[1], inventory);
    }
  });

  it("leaves tokens in URLs, and variables of any name, out of an archive", async () => {
    const variables = {
      db_pass1: "one-hush",
      openshift_hosted_registry_storage_azure_blob_accountkey: "two-hush",
      openshift_storage_glusterfs_heketi_admin_key: "three-hush",
    };
    for (const name of ["private_token", "token", "X-Amz-Signature"]) {
      const installer = `http://h/a.tgz?${name}=four-hush`;
      const config = { domain: "mine.test", sources: { installer }, install: { variables } };
      const shown = await archive(config, [`GET /a.tgz?${name}=four-hush`, JSON.stringify(variables), "on mine.test"]);
      assert.doesNotMatch(shown, /hush/);
      assert.match(shown, /"okd-lab:domain": "mine.test"[^]*"db_pass1": "\[set\]"[^]*"installer": "\[set\]"/);
      assert.match(shown, /^on mine\.test/m);
    }
  });

  it("leaves out of an archive what a program has given its Lab without the stack file", async () => {
    const { found } = await register({
      nodes: nodes(),
      install: { variables: { db_pass1: "one-hush" } },
      sources: { rpms: "http://m.test/two-hush" },
    });
    const inputs = [...found.values()].map((each) => each.inputs);
    const lines = ["one-hush", "http://m.test/two-hush/a.rpm", "htpasswd_auth from cloud.centos.org"];
    const shown = await archive({}, lines, {}, inputs);
    assert.doesNotMatch(shown, /hush/);
    assert.match(shown, /htpasswd_auth from cloud\.centos\.org/);
  });
});

describe("the stack file that lab diff hands to Pulumi", () => {
  it("has every plain value as it was typed, and a stand-in for each encrypted one", () => {
    const text = [
      "encryptionsalt: v1:theirs",
      "config:",
      "  okd-lab:domain: &secret",
      "    secure: v1:abc",
      "  okd-lab:nodes: {master01: {role: master, cpus: 010}, node01: , node02}",
      "  okd-lab:install:",
      "    variables: {a: '0644', b: \"2024-01-02\", c: 1_000, d: {secure: true}, e: *secret, f: '', g: 3}",
    ].join("\n");
    const handed = withoutSecrets(text, "file", "okd-lab", "v1:ours");
    assert.match(handed, /cpus: 010[^]*a: '0644', b: "2024-01-02", c: 1_000/);
    assert.match(handed, /^encryptionsalt: v1:ours$/m);
    const { raw } = readStackFile(handed, "file");
    assert.match(String(raw.domain), /^encrypted-\w+\.invalid$/);
    const typed = JSON.stringify(readStackFile(text, "file").raw);
    assert.deepEqual(raw, JSON.parse(typed.replace(/\[secret \w+\]/g, String(raw.domain))));
  });

  it("can have none for a number, so a change of one is not taken for no change", () => {
    const file = (cpus: string) => `config:\n  okd-lab:machine: {cpus: {secure: "v1:${cpus}"}}\n`;
    assert.deepEqual(unreadKeys([file("a"), file("a")], "okd-lab"), { all: ["machine.cpus"], changed: [] });
    assert.deepEqual(unreadKeys([file("a"), file("b")], "okd-lab").changed, ["machine.cpus"]);
  });
});
