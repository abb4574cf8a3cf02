import assert from "node:assert/strict";
import { markdown } from "../../cli/diff/markdown";
import { effectOf, REFUSAL } from "../../cli/diff/steps";
import { lostAtStop, lostWithDisks, lostWithLabs } from "../../cli/losses";
import { readState } from "../../cli/state";
import type { RawConfig } from "../../components/config/schema";
import { lossesOf } from "../../components/losses";
import { comingLosses } from "../../components/recorded";
import { offlineHandlers } from "../../provider/resources";
import { offlineProvider, register } from "../support/mocks";

const urnOf = (type: string, name: string) => `urn:pulumi:dev::okd-lab::${type}::${name}`;

async function recorded(raw: RawConfig) {
  return [...(await register(raw)).found].map(([name, { type, inputs }]) => ({ name, type, inputs }));
}

/** The steps of a preview, with our provider's own verdicts. */
async function preview(before: RawConfig, after: RawConfig) {
  const [olds, news] = [await recorded(before), await recorded(after)];
  const steps = [];
  for (const { name, type, inputs } of olds) {
    const now = news.find((each) => each.name === name && each.type === type);
    const urn = urnOf(type, name);
    const verdict =
      now && type in offlineHandlers ? await offlineProvider.diff?.("", urn, inputs, now.inputs) : undefined;
    const op = !now ? "delete" : verdict?.replaces?.length ? "replace" : verdict?.changes ? "update" : "same";
    steps.push({ op, urn, oldState: { custom: true, inputs }, newState: now && { custom: true, inputs: now.inputs } });
  }
  for (const { name, type, inputs } of news.filter((each) => !olds.some((old) => old.name === each.name)))
    steps.push({ op: "create", urn: urnOf(type, name), newState: { custom: true, inputs } });
  return { olds, news, effect: effectOf({ steps }) };
}

const NFS = "the NFS volumes lose all their files, the released volumes too";
const IMAGES = "the integrated registry loses all its images";
const REGISTRY = "the registry add-on loses all its images";
const ETCD = "the etcd add-on loses all its keys, and every EtcdCluster is deleted";
const members = (nodes: string) => `the etcd add-on loses all its keys if half its members or more are on ${nodes}`;
const SNAPSHOTS = "any snapshot that the lab has can never be restored";
const OLD_KUBERNETES = { distribution: "kubernetes", kubernetesVersion: "1.17" };
const [etcd, nfs] = [{ addons: { etcd: true } }, { addons: { nfs: true } }];
const onNfs = { addons: { nfs: { registry: true } } };
const oneWorker = { nodes: { master01: { role: "master" }, node01: {} } };
const withDisks = (...disks: string[]) => ({ nodes: { ...oneWorker.nodes, node01: { disks }, node02: {} } });

describe("a change that loses data", () => {
  const cases: [string, RawConfig, RawConfig, string[], string[]][] = [
    ["turning nfs off", nfs, {}, [NFS], ["addon-nfs-export"]],
    ["turning nfs off under the registry", onNfs, {}, [NFS, IMAGES], ["addon-nfs-export", "addon-nfs-registry"]],
    ["turning nfs.registry on", nfs, onNfs, [IMAGES], ["addon-nfs-registry"]],
    ["turning nfs.registry off", onNfs, nfs, [IMAGES], ["addon-nfs-registry"]],
    ["leaving the user's own NFS server", { addons: { nfs: { server: "nas.test", path: "/a" } } }, {}, [], []],
    ["turning registry off", { addons: { registry: true } }, {}, [REGISTRY], ["addon-registry-server"]],
    [
      "moving to the user's own registry",
      { addons: { registry: true } },
      { addons: { registry: { url: "https://registry.test" } } },
      [REGISTRY],
      ["addon-registry-server"],
    ],
    ["turning etcd off", etcd, {}, [ETCD], ["addon-etcd-proof"]],
    [
      "turning kubesphere off",
      {
        ...OLD_KUBERNETES,
        allowUndersized: true,
        addons: { nfs: true, kubesphere: { registry: "https://registry.test" } },
      },
      { ...OLD_KUBERNETES, ...nfs },
      ["KubeSphere loses its accounts, its workspaces and the claims in its namespaces"],
      ["addon-kubesphere-proof"],
    ],
    [
      "more memory under etcd",
      etcd,
      { ...etcd, machine: { memory: "16G" } },
      [members("master01, node01, node02")],
      ["master01", "node01", "node02"],
    ],
    ["more memory without etcd", nfs, { ...nfs, machine: { memory: "16G" } }, [], []],
    ["removing a worker", {}, oneWorker, ["node02 loses its disk", SNAPSHOTS], ["node02-disk"]],
    [
      "removing a further disk",
      withDisks("1GiB", "2GiB"),
      withDisks("1GiB"),
      ["node01 loses its further disk /dev/vdc", "any snapshot that includes that disk can never be restored"],
      ["node01-disk2"],
    ],
    ["a further disk under etcd", etcd, { ...etcd, ...withDisks("1GiB") }, [members("node01")], ["node01"]],
    ["growing one under etcd", { ...etcd, ...withDisks("1GiB") }, { ...etcd, ...withDisks("2GiB") }, [], []],
    ["turning add-ons on", {}, { addons: { nfs: true, registry: true, etcd: true } }, [], []],
  ];
  for (const [change, before, after, losses, resources] of cases) {
    it(`${change}: the diff and the program name ${losses.length} losses`, async () => {
      const { olds, news, effect } = await preview(before, after);
      assert.deepEqual(comingLosses(olds, news).sort(), losses.toSorted());
      assert.deepEqual(effect.headlines.filter((line) => / loses? |snapshot/.test(line)).sort(), losses.toSorted());
      assert.deepEqual(
        effect.changes.flatMap(({ resource, losesData }) => (losesData ? resource.replace("lab-", "") : [])),
        resources,
      );
      const comment = markdown("main", [{ stack: "dev", effect }]);
      for (const loss of losses) assert.ok(comment.includes(`- **${loss}**`), comment);
    });
  }

  it("is not a new lab with nfs.registry", async () => assert.deepEqual(comingLosses([], await recorded(onNfs)), []));

  it("is not a restart in another Lab than the one with etcd", async () => {
    const steps = (await recorded(etcd)).map((each) => ({
      ...each,
      op: each.type.endsWith(":Domain") ? "update" : "same",
    }));
    const inOtherLab = steps.map((step) =>
      step.op === "update" ? { ...step, inputs: { ...step.inputs, lab: "other" } } : step,
    );
    assert.deepEqual([lossesOf(steps).length, lossesOf(inOtherLab).length], [1, 0]);
  });

  it("proves the add-ons again after a resize", async () => {
    const { effect } = await preview(etcd, { ...etcd, machine: { memory: "16G" } });
    assert.ok(effect.changes.some(({ resource, op }) => resource === "lab-addon-etcd-proof" && op === "update"));
  });

  it("is a field of a refusal, whatever its words", async () => {
    const disk = (await recorded({})).find(({ name }) => name === "lab-node01-disk");
    const urn = urnOf("okd-lab:index:Volume", "lab-node01-disk");
    const { failures = [] } =
      (await offlineProvider.check?.(urn, disk?.inputs, { ...disk?.inputs, sizeGiB: 40 })) ?? {};
    const message = `warning: ${REFUSAL}${JSON.stringify({ ...failures[0], reason: "No." })}\n`;
    const { headlines, refusals } = effectOf({ diagnostics: [{ urn, message, severity: "warning" }] });
    assert.deepEqual([headlines, refusals], [["it needs a rebuild, which loses all that is on node01"], ["No."]]);
  });

  it("is named by the prompts of destroy, rebuild and stop", async () => {
    const all = await recorded({ ...oneWorker, addons: { etcd: true, registry: true, nfs: { registry: true } } });
    const resources = all.map((each) => ({ ...each, urn: urnOf(each.type, each.name), custom: true, parent: "one" }));
    const state = readState(JSON.stringify({ deployment: { resources } }));
    const disks = ["the cluster is lost", "master01 loses its disk", "node01 loses its disk", "every snapshot is lost"];
    assert.deepEqual(lostWithLabs(state).sort(), [...disks, NFS, IMAGES, REGISTRY, ETCD].sort());
    assert.deepEqual(lostWithLabs(state, []), []);
    assert.deepEqual(
      lostWithDisks(
        state,
        state.resources.filter(({ name }) => name === "lab-node01-disk"),
      ).sort(),
      [SNAPSHOTS, "node01 loses its disk", members("node01")],
    );
    assert.deepEqual(lostAtStop(state), [members("master01, node01")]);
  });
});
