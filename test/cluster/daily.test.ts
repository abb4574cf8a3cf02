import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { killLibvirtd } from "../support/faults";
import { assertNeverReset } from "../support/kubeadm";
import { Project } from "../support/project";
import { scenario } from "../support/scenario";

const NODES = { master01: { role: "master", cpus: 2, memory: "3GiB" }, node01: {}, node02: {} };
const vm = (node: string) => `okd-lab-sandbox-${node}`;

scenario("living with a sandbox, with nothing standing in", function () {
  this.timeout(30 * 60_000);
  const project = new Project("sandbox");
  const lab = (...args: string[]) => project.watch("scripts/lab", "--stack", "sandbox", ...args);
  const kubectl = (...args: string[]) => project.run("kubectl", ...args);
  const ready = async () => (await kubectl("get", "nodes", "--no-headers")).match(/^\w+(?=\S* +Ready )/gm);
  const status = async () => JSON.parse(await project.lab("status", "--json"));
  const urns = async () => (await project.run("pulumi", "stack", "--show-urns")).match(/urn:\S+/g)?.sort();
  const disk = async (node: string) => /\S+qcow2/.exec(await project.virsh("domblklist", vm(node)))?.[0] ?? "";
  const hostsOn = (node: string) => project.lab("ssh", node, "--", "cat /etc/hosts");
  const identity = async () => [
    await disk("master01"),
    await kubectl("get", "ns", "kube-system", "-o", "jsonpath={.metadata.uid}"),
  ];
  const deleteByHand = async (node: string) => {
    await project.virsh("destroy", vm(node));
    await project.virsh("undefine", vm(node), "--snapshots-metadata");
  };
  let first: string[];

  after(() => project.stopHypervisor());

  it("comes up, with no reset", async () => {
    await lab("up", "--yes");
    await project.enter();
    await assertNeverReset(project, Object.keys(NODES));
    first = await identity();
    assert.ok(first.every(Boolean), "the master has a disk, and the cluster an id");
  });

  it("brings a deleted namespace back from a snapshot", async () => {
    await kubectl("create", "namespace", "precious");
    await lab("snapshot", "save", "clean");
    await kubectl("delete", "namespace", "precious");
    assert.match(await lab("snapshot", "restore", "clean", "--yes"), /has been set[^]*The cluster is healthy/);
    assert.match(await kubectl("get", "namespace", "precious"), /Active/);
    const { healthy, warnings } = await status();
    assert.deepEqual([healthy, warnings], [true, []]);
  });

  it("has its snapshots timed", async () => {
    assert.match(await project.watch("scripts/bench-snapshot", "sandbox"), /^save: .*\nrestore: /m);
  });

  it("stops, workers first, and loses nothing of its state to a refresh", async () => {
    const before = await urns();
    assert.ok(before?.length);
    const said = await lab("stop");
    assert.match(said, /Stopping node01, node02[^]*Stopping master01/);
    assert.doesNotMatch(said, /warning/);
    assert.match(await project.lab("status"), /Next: scripts\/lab start/);
    await project.run("pulumi", "refresh", "--yes", "--skip-preview");
    assert.deepEqual(await urns(), before);
  });

  it("starts after its libvirtd was killed, and passes lab verify", async () => {
    await killLibvirtd(project);
    assert.match(await lab("start"), /Starting master01[^]*Starting node01, node02[^]*The cluster is healthy/);
    await lab("verify");
  });

  it("adds node03 without installing again, and runs a pod on it", async () => {
    const log = await project.lab("logs");
    project.configure({ nodes: { ...NODES, node03: { role: "infra" } } });
    await lab("up", "--yes");
    assert.deepEqual((await project.lab("logs")).slice(log.length).match(/(?<=^=== playbooks ).*/gm), ["join.yml"]);
    const spec = { nodeSelector: { "node-role.kubernetes.io/infra": "true" }, terminationGracePeriodSeconds: 1 };
    const image = "--image=okd-lab.invalid/busybox:stable";
    await kubectl("run", "probe", image, `--overrides=${JSON.stringify({ spec })}`, "--command", "--", "sleep", "9999");
    await kubectl("wait", "--for=condition=Ready", "--timeout=300s", "pod", "probe");
    assert.match(await kubectl("get", "pod", "probe", "-o", "wide"), /node03/);
    assert.match(await hostsOn("node01"), /node03/);
    const restore = ["snapshot", "restore", "clean", "--stack", "sandbox", "--yes"];
    assert.match(await project.fails("scripts/lab", ...restore), /node03 was added/);
  });

  it("removes node03 when it is dead", async () => {
    await project.virsh("destroy", vm("node03"));
    project.configure({ nodes: NODES });
    const said = await lab("up", "--yes");
    assert.match(said, /lab-node03-power delet/);
    assert.doesNotMatch(said, /Waiting for node03 to boot/);
    assert.doesNotMatch(
      [await kubectl("get", "nodes"), await hostsOn("node01"), await project.leftovers()].join(),
      /node03/,
    );
  });

  it("rebuilds and rejoins node01, whose VM and disk were deleted, and mends the admin's binding", async () => {
    const path = await disk("node01");
    await deleteByHand("node01");
    await project.virsh("vol-delete", path);
    await kubectl("delete", "clusterrolebinding", "okd-lab-admin");
    await lab("up", "--refresh", "--yes");
    assert.deepEqual(await ready(), Object.keys(NODES));
    assert.notEqual(await disk("node01"), path);
  });

  it("mends a deleted network and the master's deleted VM, with the API silent", async () => {
    await project.virsh("net-destroy", "okd-lab-sandbox");
    await project.virsh("net-undefine", "okd-lab-sandbox");
    await deleteByHand("master01");
    await lab("up", "--refresh", "--yes");
    assert.equal((await status()).healthy, true);
  });

  it("has never rebuilt the master", async () => assert.deepEqual(await identity(), first));

  it("is destroyed with its snapshots", async () => {
    await lab("destroy", "--yes");
    assert.ok(!existsSync(join(project.root, "home/hypervisor")));
  });
});
