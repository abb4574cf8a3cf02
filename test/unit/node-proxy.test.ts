import assert from "node:assert/strict";
import * as pulumi from "@pulumi/pulumi";
import { isRpcSecret, unwrapRpcSecret } from "@pulumi/pulumi/runtime/rpc";
import type { RawConfig } from "../../components/config/schema";
import { Lab } from "../../components/lab";
import { register } from "../support/mocks";

const MASTER = "192.168.123.159";
const OWN = `localhost,127.0.0.1,${MASTER},192.168.123.1,192.168.123.0/24,.okd.test`;
const OFFICE = { HTTPS_PROXY: "http://me:hush@office.test:3128", NO_PROXY: `.corp.test,${MASTER}` };
const HOTEL = { HTTPS_PROXY: "http://hotel.test:8080", NO_PROXY: `${MASTER},.hotel.test` };
const VARIABLES = ["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]);
const ALONE = { master01: { role: "master" } };

const PEM = "-----BEGIN X-----\nx\n-----END X-----\n";
const MADE = { privateKey: "k", publicKey: "p", hostPrivateKey: "hk", hostPublicKey: "hp", password: "pw" };

type State = Record<string, { type: string; outputs: Record<string, unknown> }>;

const valueOf = (output: unknown) => new Promise((resolve) => pulumi.output(output).apply(resolve));

/** One run of the program in this shell, against the state of an earlier one. Gives the new state. */
async function up(shell: object, config: RawConfig = {}, stored: State = {}, failedReads = 0) {
  const saved = process.env;
  process.env = {
    ...Object.fromEntries(Object.entries(saved).filter(([name]) => !VARIABLES.includes(name))),
    ...shell,
  };
  const state: State = {};
  const urn = (type: string, name: string) => `urn:pulumi:dev::okd-lab::${type}::${name}`;
  await pulumi.runtime.setMocks({
    call() {
      if (failedReads-- > 0) throw new Error("EOF");
      return { outputs: stored };
    },
    newResource({ type, name, inputs, custom }) {
      if (custom) state[urn(type, name)] = { type, outputs: inputs };
      return { id: name, state: { ...inputs, ...MADE, salt: `$2b$04$${"a".repeat(21)}e`, stdout: PEM.repeat(3) } };
    },
  });
  const pending: Promise<unknown>[] = [];
  const resources: pulumi.Resource[] = [];
  // Mocks are not told a component's outputs.
  const watch: pulumi.ResourceTransformation = ({ type, name, resource }) => {
    const keep = (outputs: unknown) => (state[urn(type, name)] = { type, outputs: outputs as State[""]["outputs"] });
    const registerOutputs = (given = {}) =>
      pending.push(valueOf(given).then((known) => keep(JSON.parse(JSON.stringify(known)))));
    Object.assign(resource, { registerOutputs });
    resources.push(resource);
    return undefined;
  };
  try {
    new Lab("lab", { nodes: ALONE, ...config }, { transformations: [watch] });
    await Promise.all([...pending, ...resources.map((each) => valueOf(each.urn))]);
  } finally {
    process.env = saved;
  }
  return state;
}

const outputsOf = (state: State, name: string) =>
  Object.entries(state).find(([urn]) => urn.endsWith(`::lab-${name}`))?.[1].outputs;

/** The two settings at the head of a step's script. */
function settings(state: State, step = "master01-proxy") {
  const script = unwrapRpcSecret(outputsOf(state, step)?.script) as string | undefined;
  return script && /^PROXY=(.*)\nNO_PROXY=(.*)$/m.exec(script)?.slice(1);
}

/** Every input but the proxy for this host's own downloads. */
const forNodes = (state: State) =>
  Object.fromEntries(
    Object.entries(state).map(([urn, { type, outputs }]) => [
      urn,
      type.endsWith(":Guest") ? outputs : { ...outputs, proxy: undefined, scripts: undefined },
    ]),
  );

/** The state of version 0.1.0, which has no record, and where plain `pulumi up` kept the order of NO_PROXY. */
function released(scripts: Record<string, string>): State {
  const entry = (type: string, name: string, outputs: object) => [
    `urn:pulumi:dev::okd-lab::okd-lab:index:Lab$okd-lab:index:${type}::lab-${name}`,
    { type: `okd-lab:index:${type}`, outputs },
  ];
  return Object.fromEntries([
    entry("Guest", "master01", {}),
    entry("Preload", "master01-preload", {}),
    ...Object.entries(scripts).map(([name, script]) => entry("Script", name, { script })),
  ]);
}

describe("a proxy from the environment", () => {
  const addons = { registry: { url: "https://registry.corp.test" } };
  let built: State;
  before(async () => (built = await up(OFFICE, { addons })));

  it("stays as it is in a shell with none, or with another", async () => {
    assert.deepEqual(settings(built), [OFFICE.HTTPS_PROXY, `.corp.test,${OWN}`]);
    for (const shell of [{}, HOTEL]) assert.deepEqual(forNodes(await up(shell, { addons }, built)), forNodes(built));
  });

  it("stays when the state cannot be read at the first try", async () => {
    assert.deepEqual(settings(await up({}, {}, built, 3)), settings(built));
  });

  it("is the same under lab, which adds to NO_PROXY, as under plain pulumi", async () => {
    const underLab = await up({ ...OFFICE, NO_PROXY: `.corp.test,${OWN}` }, { addons });
    assert.deepEqual(forNodes(underLab), forNodes(built));
  });

  it("goes to a later worker as a secret, while this host's downloads follow the shell", async () => {
    const grown = await up(HOTEL, { nodes: { ...ALONE, node01: {} } }, built);
    assert.deepEqual(settings(grown, "node01-proxy"), settings(built));
    const { inventory } = outputsOf(grown, "node01-membership") ?? {};
    assert.match(unwrapRpcSecret(inventory), /openshift_https_proxy: http:\/\/me:hush@office.test:3128\n/);
    assert.ok(isRpcSecret(inventory) && isRpcSecret(outputsOf(grown, "node01-proxy")?.script));
    assert.equal((outputsOf(grown, "node01-preload")?.proxy as { url: string }).url, HOTEL.HTTPS_PROXY);
  });

  it("changes with the config: to a URL, to none, and when the key is taken out", async () => {
    const set = await up({}, { proxy: { url: "new.test:1" } }, built);
    assert.deepEqual(settings(set), ["http://new.test:1", `.corp.test,${OWN}`]);
    assert.deepEqual(settings(await up(HOTEL, { proxy: { url: "new.test:1" } }, set)), settings(set));
    assert.equal(settings(await up(OFFICE, { proxy: { url: "none" } }, built)), undefined);
    assert.equal(settings(await up({}, {}, set)), undefined);
    const exempt = await up({}, { proxy: { noProxy: ["a.test"] } }, built);
    assert.deepEqual(settings(exempt), [OFFICE.HTTPS_PROXY, `a.test,${OWN}`]);
  });

  it("does not come to a lab that was built without one, until the config names it", async () => {
    const direct = await up({});
    assert.deepEqual(forNodes(await up(OFFICE, {}, direct)), forNodes(direct));
    assert.deepEqual(settings(await up(OFFICE, { proxy: { url: OFFICE.HTTPS_PROXY } }, direct)), settings(built));
  });

  it("can be corrected after a first run that failed before the master was ready", async () => {
    const failed = Object.fromEntries(Object.entries(built).filter(([, { type }]) => !/Preload|Guest/.test(type)));
    assert.equal(settings(await up(HOTEL, {}, failed))?.[0], HOTEL.HTTPS_PROXY);
  });

  it("stays, letter for letter, on a lab that version 0.1.0 has built", async () => {
    const exemptions = `'.corp.test,${MASTER},[::1],localhost,127.0.0.1,192.168.123.1,192.168.123.0/24,.okd.test'`;
    const head = `PROXY=${OFFICE.HTTPS_PROXY}\nNO_PROXY=${exemptions}\nYUM_PROXY=${OFFICE.HTTPS_PROXY}\n`;
    const upgraded = await up({}, {}, released({ "master01-proxy": head }));
    assert.deepEqual(settings(upgraded), [OFFICE.HTTPS_PROXY, exemptions]);
    assert.deepEqual(forNodes(await up(HOTEL, {}, upgraded)), forNodes(upgraded));
  });

  for (const step of ["way-out", "package-access"]) {
    it(`does not come to a direct lab of version 0.1.0 whose step is named ${step}`, async () => {
      const direct = released({ [`master01-${step}`]: `PROXY=''\nNO_PROXY=${OWN}\n` });
      assert.deepEqual(settings(await up(OFFICE, {}, direct), "master01-package-access"), ["''", OWN]);
    });
  }

  it("is checked by a step that takes over the one of version 0.1.0", async () => {
    const { found } = await register({});
    assert.deepEqual(found.get("lab-node01-package-access")?.options.aliases, [{ name: "lab-node01-way-out" }]);
  });
});
