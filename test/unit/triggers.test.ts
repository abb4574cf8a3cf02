import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { RawConfig } from "../../components/config/schema";
import { offlineProvider, register } from "../support/mocks";
import { PACKED_CONFIG, writeBlankPack } from "../support/packs";
import { scratchFolder } from "../support/project";

const NODES = { master01: { role: "master" }, node01: {}, node02: {} };

/** What our provider's own check and diff make of a change to a built lab, by default the default one. */
async function effect(raw: RawConfig, ids?: Record<string, string>, checks = false, built: RawConfig = {}) {
  const { found: before } = await register(built);
  const { found: after } = await register(raw, ids);
  const lines = [...before.keys()].filter((name) => !after.has(name)).map((name) => `delete ${name}`);
  for (const [name, { type, inputs }] of after) {
    const olds = before.get(name)?.inputs;
    const urn = `urn:pulumi:dev::okd-lab::${type}::${name}`;
    if (!olds) lines.push(`create ${name}`);
    else if (type.includes("kubernetes"))
      lines.push(...(JSON.stringify(olds) === JSON.stringify(inputs) ? [] : [`update ${name}`]));
    else if ((await offlineProvider.check?.(urn, olds, inputs))?.failures?.length) lines.push(`refuse ${name}`);
    else {
      const { changes, replaces } = (await offlineProvider.diff?.("", urn, olds, inputs)) ?? {};
      if (changes) lines.push(`${replaces?.length ? "replace" : "update"} ${name}`);
    }
  }
  return lines
    .map((line) => line.replace("lab-", ""))
    .filter((line) => checks || line !== "update preflight")
    .sort();
}

const each = (op: string, names: string) => names.split(" ").map((name) => `${op} ${name}`);
const perNode = (op: string, step: string) => Object.keys(NODES).map((node) => `${op} ${node}${step}`);
const STEPS = ["", "-seed", "-hosts", "-keys", "-prepare", "-preload"];

describe("what triggers what", () => {
  const cases: [string, RawConfig, string[], Record<string, string>?][] = [
    ["nothing", {}, []],
    ["allowing small machines", { allowUndersized: true }, []],
    ["more attempts", { install: { attempts: 5 } }, []],
    ["more memory", { machine: { memory: "16G" } }, [...perNode("update", ""), ...perNode("update", "-power")]],
    [
      "a larger disk",
      { nodes: { ...NODES, node01: { disk: "80G" } } },
      each("update", "node01 node01-disk node01-power"),
    ],
    ["an empty list of disks", { nodes: { ...NODES, node01: { disks: [] } } }, []],
    [
      "a further disk on the master",
      { nodes: { ...NODES, master01: { role: "master", disks: ["5G"] } } },
      ["create master01-disk1", ...each("update", "master01 master01-power")],
    ],
    ["route mode", { network: { mode: "route" } }, [...perNode("update", "-package-access"), "update network"]],
    ["a password", { adminPassword: "new" }, each("update", "admin login")],
    ["an admin name", { adminUser: "root" }, each("update", "admin cluster-admin login")],
    ["an extra image", { extraImages: ["nginx"] }, perNode("update", "-preload")],
    ["a variable", { install: { variables: { a: 1 } } }, each("update", "install prerequisites")],
    [
      "a proxy",
      { proxy: { url: "proxy.test:3128" } },
      [...perNode("create", "-proxy"), ...perNode("update", "-package-access")],
    ],
    ["another guest image", { sources: { guestImage: "/a.qcow2" } }, ["replace image"]],
    [
      "a new worker",
      { nodes: { ...NODES, node03: {} } },
      [
        ...[...STEPS, "-package-access", "-disk", "-power", "-membership"].map((step) => `create node03${step}`),
        "update health",
        ...perNode("update", "-hosts"),
        "update network",
      ],
    ],
    [
      "a worker's new disk",
      {},
      [
        ...[...STEPS, "-membership"].map((step) => `replace node01${step}`),
        "update node01-package-access",
        "update node01-power",
      ],
      { "lab-node01-disk": "new" },
    ],
    [
      "the master's new disk",
      {},
      [
        ...[...STEPS, "-installer"].map((step) => `replace master01${step}`),
        ...each("replace", "install prerequisites"),
        "update master01-package-access",
        "update master01-power",
      ],
      { "lab-master01-disk": "new" },
    ],
    [
      "a new install",
      {},
      [
        ...each("replace", "admin api kubeconfig login node01-membership node02-membership"),
        ...each("update", "cluster-admin health"),
      ],
      { "lab-install": "new" },
    ],
  ];
  for (const [change, raw, expected, ids] of cases) {
    it(`${change}: ${expected.length} steps`, async () => assert.deepEqual(await effect(raw, ids), expected.sort()));
  }

  it("checks the host again for more memory, an image or a node, and not for a password", async () => {
    const changes = [
      { machine: { memory: "16G" } },
      { extraImages: ["nginx"] },
      { nodes: { ...NODES, a: {} } },
      { adminPassword: "a" },
    ];
    const checked = [];
    for (const raw of changes) checked.push((await effect(raw, {}, true)).includes("update preflight"));
    assert.deepEqual(checked, [true, true, true, false]);
  });

  const refused: [RawConfig, string][] = [
    [{ machine: { disk: "40G" } }, "node01-disk"],
    [{ domain: "other.test" }, "network"],
    [{ install: { variables: { osm_cluster_network_cidr: "10.0.0.0/14" } } }, "install"],
    [{ nodes: { boss: { role: "master", address: "192.168.123.159" } } }, "install"],
    [{ network: { cidr: "192.168.9.0/24" } }, "network"],
    [{ nodes: { ...NODES, node01: { address: "192.168.123.9" } } }, "node01-disk"],
    [{ nodes: { ...NODES, infra01: { role: "infra" } } }, "network"],
    [{ nodes: { ...NODES, m2: { role: "master" }, m3: { role: "master" }, lb: { role: "lb" } } }, "install"],
    [
      {
        network: { bridge: "br0", cidr: "192.168.123.0/24" },
        nodes: { master01: { role: "master", address: "192.168.123.159" } },
      },
      "network",
    ],
    [{ storagePath: "/other" }, "pool"],
    [{ libvirtUri: "qemu+ssh://other/system" }, "pool"],
    [{ distribution: "kubernetes" }, "master01-disk"],
  ];
  it("refuses another pack for a copy, and to do without one", async () => {
    const built = { startFrom: writeBlankPack() };
    for (const raw of [{ startFrom: writeBlankPack({ seed: "another" }) }, PACKED_CONFIG]) {
      assert.ok((await effect(raw, {}, false, built)).includes("refuse boss-disk"));
    }
    assert.deepEqual(await effect({ startFrom: writeBlankPack() }, {}, false, built), ["update pack"]);
  });

  for (const [raw, name] of refused) {
    it(`refuses ${JSON.stringify(raw)}`, async () => assert.ok((await effect(raw)).includes(`refuse ${name}`)));
  }

  const restart = each("update", "node01 node01-power");
  const edits: [number[], number[], string[]][] = [
    [[10], [10, 20], ["create node01-disk2", ...restart]],
    [[10, 20], [10], ["delete node01-disk2", ...restart]],
    [[10, 20], [15, 20], ["update node01-disk1"]],
    [[10, 20], [10, 15], ["refuse node01-disk2"]],
    [[10, 20], [20, 10], each("refuse", "node01-disk1 node01-disk2")],
  ];
  const withDisks = (sizes: number[]) => ({ nodes: { ...NODES, node01: { disks: sizes.map((size) => `${size}G`) } } });
  for (const [from, to, expected] of edits) {
    it(`disks from [${from}] to [${to}]: ${expected.join(", ")}`, async () =>
      assert.deepEqual(await effect(withDisks(to), {}, false, withDisks(from)), expected.sort()));
  }

  it("refuses a ninth further disk", () =>
    assert.rejects(register(withDisks(Array(9).fill(1))), /node01\.disks .* can have at most 8/));

  it("refuses to take a disk out of the front of the list, or to put one in there", async () => {
    for (const to of [[20], [20, 10, 20], [5, 10, 20]]) {
      const steps = await effect(withDisks(to), {}, false, withDisks([10, 20]));
      assert.ok(steps.includes("refuse node01-disk1"), String(steps));
    }
  });

  it("lets each node's steps wait for that node alone, and the installer for all", async () => {
    const { found, nameOf } = await register({});
    const waitsFor = (name: string) => (found.get(name)?.options.dependsOn as unknown[]).map(nameOf);
    for (const step of ["hosts", "keys", "prepare", "preload"]) {
      assert.match(waitsFor(`lab-node01-${step}`).join(" "), /^(lab-node01\S* ?)+$/);
    }
    for (const node of Object.keys(NODES)) assert.ok(waitsFor("lab-prerequisites").includes(`lab-${node}-preload`));
  });

  it("checks the health last, with the router, the registry and the consoles on OKD alone", async () => {
    const { found, nameOf } = await register({ addons: { nfs: { registry: true } } });
    const { options, inputs } = found.get("lab-health") ?? assert.fail();
    assert.deepEqual((options.dependsOn as unknown[]).map(nameOf), ["lab-login", "lab-addon-nfs-registry"]);
    assert.equal((inputs.services as unknown[]).length, 4);
    const plain = (await register({ distribution: "kubernetes" })).found.get("lab-health") ?? assert.fail();
    assert.equal(plain.inputs.services, undefined);
  });

  it("uploads a local source again when its files have changed", async () => {
    const stamp = async (text: string) => {
      const installer = scratchFolder();
      writeFileSync(join(installer, "site.yml"), text);
      return (await register({ sources: { installer } })).found.get("lab-master01-installer")?.inputs.stamp;
    };
    assert.equal(await stamp("one"), await stamp("one"));
    assert.notEqual(await stamp("one"), await stamp("two"));
  });

  it("needs no guest for a destroy", async () => {
    const addons = { nfs: { registry: true }, registry: true, etcd: true };
    const { all, nameOf } = await register({ addons, proxy: { url: "proxy.test:3128" } });
    const undone = all.filter(({ inputs }) => inputs.undo ?? inputs.delete);
    const inCluster = all.filter(({ type }) => /:(Membership|AdminBinding|Proof)$|^kubernetes:/.test(type));
    assert.ok(undone.length > 5 && inCluster.length > 5);
    for (const { name, options } of undone) assert.match(String(nameOf(options.deletedWith)), /-disk$/, name);
    for (const { name, options } of inCluster) assert.equal(nameOf(options.deletedWith), "lab-install", name);
  });

  it("puts no path of this checkout in any input", async () => {
    for (const distribution of ["okd", "kubernetes"]) {
      const { found } = await register({ distribution });
      assert.ok(!JSON.stringify([...found.values()].map(({ inputs }) => inputs)).includes(`${process.cwd()}/`));
    }
  });
});
