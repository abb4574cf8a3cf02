import * as pulumi from "@pulumi/pulumi";
import assert from "node:assert/strict";
import { tmpdir } from "node:os";
import { stringify } from "yaml";
import { LabError } from "../../common/errors";
import { isMap } from "../../common/leaves";
import { checkArgs, stackConfig } from "../../components/args";
import { readStackFile } from "../../components/config/stack-file";
import { blueprint } from "../../components/distributions";
import { asStackOutputs } from "../../components/secrets";
import { hidingSecrets } from "../../provider/hide-secrets";
import { makeProvider } from "../../provider/provider";
import { conceal, reveal } from "../../provider/wire";
import { PLACES, put, validValue, withPrefix } from "../support/markers";
import { register } from "../support/mocks";
import { blankDisk, writeBlankPack } from "../support/packs";
import { scratchFolder } from "../support/project";

/** Gives the config to the SDK as an inline Automation API program gets it: not through the environment. */
function configure(config: Record<string, unknown>, secretKeys: string[]) {
  const texts = Object.entries(config).map(([key, value]) => [
    key,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
  pulumi.runtime.setAllConfig(Object.fromEntries(texts), secretKeys);
}

/** All of a value that Pulumi would store in the clear. */
function inTheClear(value: unknown) {
  return JSON.stringify(value, (_key, each) => (pulumi.runtime.isRpcSecret(each) ? "[secret]" : each));
}

async function labWith(config: Record<string, unknown>, secretKeys: string[]) {
  configure(
    withPrefix(config),
    secretKeys.map((key) => `okd-lab:${key}`),
  );
  return (await register({ ...stackConfig() })).found;
}

function showing(found: Awaited<ReturnType<typeof labWith>>, text: string | RegExp) {
  return [...found].filter(([, { inputs }]) => inTheClear(inputs).match(text)).map(([name]) => name);
}

describe("a value that Pulumi holds as a secret", () => {
  const nodes = { master01: { role: "master" }, node01: {} };
  afterEach(() => configure({}, []));

  it("stays one as sources.rpms, and changes no value and no trigger", async () => {
    const config = { nodes, sources: { rpms: "http://mirror.test/t0ken-hush/" } };
    const plain = await labWith(config, []);
    assert.ok(showing(plain, "t0ken-hush").length > 4);
    const secret = await labWith(config, ["sources"]);
    assert.deepEqual(showing(secret, /t0ken-hush|mirror\.test/), []);

    for (const [name, { inputs }] of secret) {
      assert.deepEqual(reveal({ ...inputs, secrets: undefined }), reveal(plain.get(name)?.inputs ?? {}), name);
      assert.doesNotMatch(inTheClear(inputs.triggers ?? []), /\[secret\]/);
    }
    assert.deepEqual(secret.get("lab-kubernetes")?.inputs, plain.get("lab-kubernetes")?.inputs);
    // What has nothing of the secret still shows in a preview.
    assert.match(inTheClear(secret.get("lab-node01-hosts")?.inputs), /node01\.okd\.test/);
  });

  it("stays one under every key that takes a text", async () => {
    const apart =
      /^(network\.(existing|bridge)|addons\.kubesphere|nodes|startFrom|adminPassword|manifests\.0\.(forUsers|namespace))/;
    const config: Record<string, unknown> = { nodes };
    for (const [index, place] of PLACES.filter((each) => !apart.test(each.join("."))).entries()) {
      // This process would hide the name of the scratch folder for good, so the paths start there.
      const value = validValue(place, `hush${index}marker`)?.replace(`${tmpdir()}/`, "");
      if (value) put(config, place, value);
    }
    const secretKeys = Object.keys(config).filter((key) => key !== "nodes");
    const cwd = process.cwd();
    process.chdir(tmpdir());
    try {
      assert.ok(showing(await labWith(config, []), "hush").length > 20);
      assert.deepEqual(showing(await labWith(config, secretKeys), /hush\d/), []);
    } finally {
      process.chdir(cwd);
    }
  });

  it("stays one as startFrom", async () => {
    const [cwd, config] = [process.cwd(), { startFrom: "t0ken-hush.pack" }];
    process.chdir(scratchFolder());
    try {
      writeBlankPack({}, blankDisk(), config.startFrom);
      assert.ok(showing(await labWith(config, []), "t0ken-hush").length > 3);
      assert.deepEqual(showing(await labWith(config, ["startFrom"]), "t0ken-hush"), []);
    } finally {
      process.chdir(cwd);
    }
  });

  it("takes along what is computed from it, also in the stack's outputs", async () => {
    const config = { nodes, network: { cidr: "10.77.5.0/24" }, machine: { memory: "11GiB" } };
    const found = await labWith(config, ["network", "machine"]);
    // Its kubeconfig is secret through an option that mocks do not act on.
    found.delete("lab-kubernetes");
    assert.deepEqual(showing(found, /10\.77\.5|11264/), []);
    const plain = { consoleUrl: "", registryUrl: "", nodes: [], hostsEntries: [], addons: {}, adminUser: "admin" };
    const outputs = asStackOutputs({ ...plain, apiUrl: "https://10.77.5.159:8443" }, config);
    assert.equal(await pulumi.isSecret(outputs.apiUrl as pulumi.Output<string>), true);
    assert.equal(outputs.adminUser, "admin");
  });

  it("stays one when a program takes it from a key of its own, or says secretVariables", async () => {
    configure({ "shop:token": "t0ken-hush" }, ["shop:token"]);
    const sources = { installer: "http://h.test/a.tgz?private_token=t0ken-hush" };
    const install = { variables: { db_pass1: "p@$$ hush" }, expressions: { db_pass2: "{{ 'hush' }}" } };
    const own = { master01: { role: "master", variables: { a: "m hush" } }, node01: { variables: { a: "n hush" } } };
    const { found } = await register({ nodes: own, sources, install, secretVariables: true });
    assert.deepEqual(showing(found, "hush"), []);
  });

  it("is refused as an Output, with the way to keep it secret", async () => {
    await assert.rejects(
      register({ install: { variables: { db_pass1: pulumi.secret("hush") } } }),
      /Output as install\.variables\.db_pass1.*config\.require\(\)/,
    );
  });

  it("is in no error of our provider, in whatever form", async () => {
    const url = "https://files.hush.test/guest.qcow2?token=t0ken-of-guest";
    const found = await labWith({ nodes, sources: { guestImage: url } }, ["sources"]);
    const create = async (_inputs: object, context: { exists(id: string): void }) => {
      context.exists("half-made");
      throw new LabError(`Cannot download ${url}: Could not resolve host: files.hush.test`);
    };
    const provider = hidingSecrets(makeProvider("0", { "a:b:C": { create } }, async () => undefined));
    const inputs = found.get("lab-image")?.inputs ?? {};
    assert.ok(isMap(inputs.secrets));
    const message = "Cannot download [secret]: Could not resolve host: [secret]";
    await assert.rejects(async () => provider.create?.("urn:pulumi:s::p::a:b:C::c", conceal(reveal(inputs), inputs)), {
      message,
      reasons: [message],
    });
  });
});

describe("the stack's config in a program", () => {
  afterEach(() => configure({}, []));

  it("gives one plan for equal arguments, and a new one after the program has changed them", () => {
    configure(withPrefix({ domain: "one.test", adminPassword: "hush" }), []);
    const config = stackConfig();
    const { plan } = checkArgs("lab", config);
    assert.equal(plan.adminPassword, undefined);
    assert.equal(checkArgs("lab", { ...config }).plan, plan);
    config.domain = "two.test";
    assert.equal(checkArgs("lab", config).plan.domain, "two.test");
  });

  it("reports a bad password with the other problems, and never shows it", () => {
    configure(withPrefix({ domain: "a b", adminPassword: "hush".repeat(20) }), []);
    assert.throws(stackConfig, /has 2 problems:\n {2}- adminPassword must be from 1 to 72 bytes.*\n {2}- domain is/);
  });
});

describe("an encrypted value that is read without Pulumi", () => {
  const secure = { secure: "v1:abc:def" };
  const plan = (config: Record<string, unknown>) => {
    const { raw, problems } = readStackFile(stringify({ config: withPrefix(config) }), "file");
    return blueprint(raw, "file", problems);
  };

  it("is never judged by its placeholder", () => {
    for (const place of PLACES) {
      try {
        plan(put({ nodes: { master01: { role: "master" } } }, place, secure));
      } catch (error) {
        // What is left are complaints such as a user without a password.
        assert.ok(error instanceof LabError, place.join("."));
        assert.doesNotMatch(error.message, /\[secret| must be /, place.join("."));
      }
    }
  });

  it("is a URL as a source, and no path", () => {
    const { plan: lab, distribution } = plan({ sources: { guestImage: secure, guestImageSha256: secure } });
    assert.equal(distribution.image.base(lab).kind, "download");
  });

  it("passes as a range that we check, and as a number, of which plan says that it is left out", () => {
    const { warnings } = plan({ machine: { cpus: secure }, install: { variables: { openshift_portal_net: secure } } });
    assert.match(warnings.join(), /^machine\.cpus is encrypted, so it counts here as left out/);
  });

  it("does not excuse a misspelt key", () => {
    assert.throws(() => plan({ domian: secure }), /Did you mean domain/);
  });
});
