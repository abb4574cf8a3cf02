import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { forgetPacks, keepPack } from "../../common/packs/kept";
import { readPackFile } from "../../common/packs/source";
import type { Inputs } from "../../common/resources";
import type { RawConfig } from "../../components/config/schema";
import { blueprint } from "../../components/distributions";
import { requirementsOf } from "../../components/distributions/requirements";
import { portable } from "../../components/packs/config";
import { judgeCapacity } from "../../provider/preflight/capacity";
import { pack } from "../../provider/resources/pack";
import { reveal } from "../../provider/wire";
import { register } from "../support/mocks";
import { PACKED_CONFIG, writeBlankPack } from "../support/packs";
import { scratchFolder } from "../support/project";

describe("a stack with startFrom", () => {
  const startFrom = writeBlankPack();
  const home = process.env.OKD_LAB_HOME;
  const lab = (config: RawConfig = {}) => blueprint({ startFrom, ...config }, "The stack", [], "copy");
  const sizes = (config?: RawConfig) =>
    lab(config).plan.nodes.map(({ name, address, cpus, memoryMiB }) => `${name} ${address} ${cpus} ${memoryMiB}`);

  const firstStep = async (config: RawConfig) =>
    pack.checkNew?.(reveal((await register(config)).found.get("lab-pack")?.inputs ?? {}) as Inputs["Pack"]);

  before(() => (process.env.OKD_LAB_HOME = scratchFolder()));
  after(() => (home ? (process.env.OKD_LAB_HOME = home) : delete process.env.OKD_LAB_HOME));

  it("takes the pack's config in place of the defaults", () => {
    const { plan, warnings } = lab();
    assert.deepEqual(sizes(), ["boss 192.168.140.10 4 12288", "node01 192.168.140.11 2 8192"]);
    assert.deepEqual([plan.domain, plan.install.variables.note, plan.addons.nfs?.volumes], ["class.test", "kept", 2]);
    assert.deepEqual(warnings, []);
  });

  it("may have other sizes, more workers and fewer", () => {
    const nodes = { boss: { memory: "16GiB" }, node01: null, node02: { address: "192.168.140.12" } };
    assert.deepEqual(sizes({ machine: { cpus: 3 }, nodes }), [
      "boss 192.168.140.10 3 16384",
      "node01 192.168.140.11 3 8192",
      "node02 192.168.140.12 3 8192",
    ]);
    assert.equal(sizes({ nodes: { boss: {} } }).length, 1);
  });

  const disagreeing: [RawConfig, RegExp][] = [
    [{ distribution: "kubernetes" }, /distribution differs from the pack's okd/],
    [{ domain: "mine.test" }, /domain differs from the pack's class\.test/],
    [{ network: { cidr: "192.168.9.0/24" } }, /network\.cidr differs from the pack's 192\.168\.140\.0\/24/],
    [{ nodes: { boss: { address: "192.168.140.99" } } }, /nodes\.boss\.address differs/],
    [{ nodes: { master01: { role: "master" } } }, /lacks boss, the pack's master/],
    [{ nodes: { boss: {}, other: {} } }, /a packed node cannot be renamed/],
    [{ nodes: { boss: {}, node01: { role: "infra" } } }, /nodes\.node01\.role differs/],
    [{ machine: { disk: "50GiB" } }, /cannot shrink from 60GiB/],
    [{ nodes: { boss: {}, node01: { disks: [] } } }, /must begin with the pack's \[5GiB\]/],
    [{ install: { variables: { osm_cluster_network_cidr: "10.4.0.0/14" } } }, /osm_cluster_network_cidr differs/],
    [{ install: { variables: { openshift_master_default_subdomain: "a.test" } } }, /default_subdomain differs/],
  ];
  for (const [config, message] of disagreeing) {
    it(`is refused with ${JSON.stringify(config)}`, () => assert.throws(() => lab(config), message));
  }

  const forLater: [RawConfig, RegExp][] = [
    [{ install: { variables: { note: "new" } } }, /install differs from the pack's/],
    [{ addons: { nfs: false } }, /addons\.nfs has less than the pack's/],
    [{ addons: { nfs: { volumes: 1 } } }, /addons\.nfs has less than the pack's/],
  ];
  for (const [config, message] of forLater) {
    it(`must start before it has ${JSON.stringify(config)}`, async () => {
      assert.match(lab(config).warnings.join(), message);
      await assert.rejects(firstStep({ startFrom, ...config }), message);
    });
  }

  it("is held to the pack's disks also after an up that has made nothing", async () => {
    const config = { startFrom, nodes: { boss: {}, node01: { disks: [] } } };
    await firstStep({ startFrom, addons: { nfs: { volumes: 3 } } });
    const stack = String((await register({ startFrom })).found.get("lab-pack")?.inputs.stack);
    keepPack(stack, readPackFile(startFrom));
    await assert.rejects(firstStep(config), /must begin with the pack's/).finally(() => forgetPacks(stack));
  });

  it("takes nothing from a pack that would choose this host's hypervisor, files or sources", () => {
    const theirs = {
      ...{ libvirtUri: "qemu+ssh://theirs/system", storagePath: "/theirs", proxy: { url: "theirs:1" } },
      ...{ sources: { installer: "/theirs" }, manifests: ["/theirs"], install: { files: "/theirs" } },
      nodes: { boss: { ...PACKED_CONFIG.nodes.boss, libvirtUri: "qemu+ssh://theirs/system" } },
    };
    const { plan } = lab({ startFrom: writeBlankPack({ config: { ...PACKED_CONFIG, ...theirs } }) });
    assert.doesNotMatch(JSON.stringify([plan, portable({ addons: { kubesphere: { archive: "/theirs" } } })]), /theirs/);
  });

  it("needs no guest image, mirror or prepared image, and is refused a pool that cannot take the disks", () => {
    const needed = requirementsOf(lab({ allowUndersized: true }), "copy");
    assert.deepEqual([needed.artefacts, needed.mirrors, needed.preparedImage], [[], [], undefined]);
    const disk = (freeGiB: number) =>
      judgeCapacity(needed, { cpus: 9, freeMiB: 1e6, freeGiB, storedGiB: 0 }, new Map()).at(-1)?.status;
    assert.deepEqual([disk(0), disk(0.5), disk(9)], ["failed", "warning", "ok"]);
  });

  it("needs no file for as long as its lab stands", () => {
    const file = writeBlankPack();
    keepPack("copy", readPackFile(file));
    rmSync(file);
    assert.equal(lab({ startFrom: file }).plan.domain, "class.test");
    forgetPacks("copy");
    assert.throws(() => lab({ startFrom: file }), /startFrom names .* which cannot be read/);
  });
});
