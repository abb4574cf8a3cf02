import assert from "node:assert/strict";
import { assertNeverReset } from "../support/kubeadm";
import { Project } from "../support/project";
import { scenario } from "../support/scenario";

const NODES = { master01: { role: "master", cpus: 2, memory: "3GiB" }, node01: {} };

scenario("the README's first command, and then a day with that lab", function () {
  this.timeout(45 * 60_000);
  const project = new Project("sandbox");
  const lab = (verb: string, ...args: string[]) => project.watch("scripts/lab", verb, "--stack", "sandbox", ...args);
  const kubectl = (...args: string[]) => project.run("kubectl", ...args);
  const note = () => kubectl("get", "configmap", "note", "--ignore-not-found", "-o", "jsonpath={.data.text}");
  /** What is new with each disk, and what is new with each boot, by node. */
  const identities = async () => {
    const { items } = JSON.parse(await kubectl("get", "nodes", "-o", "json"));
    const [master, worker] = items.map(({ status: { nodeInfo } }) => ({
      disk: nodeInfo.machineID,
      boot: nodeInfo.bootID,
    }));
    return { master, worker };
  };

  it("comes up from its prepared image, with no reset", async () => {
    project.configure({ nodes: NODES });
    assert.match(await lab("up", "--yes"), /Uploading the prepared[^]*Kubernetes is up/);
    await project.enter();
    await assertNeverReset(project, Object.keys(NODES));
  });

  it("passes lab verify", async () => assert.match(await lab("verify"), /^ok +DNS[^]*The lab works/m));

  it("brings a deleted object back from a snapshot", async () => {
    await kubectl("create", "configmap", "note", "--from-literal=text=precious");
    await lab("snapshot", "save", "clean");
    await kubectl("delete", "configmap", "note");
    assert.equal(await note(), "");
    assert.match(await lab("snapshot", "restore", "clean", "--yes"), /The cluster is healthy/);
    assert.equal(await note(), "precious");
  });

  it("stops with no power cut, and starts with its data", async () => {
    const before = await identities();
    const said = await lab("stop");
    assert.match(said, /Stopping node01[^]*Stopping master01/);
    assert.doesNotMatch(said, /warning/);
    assert.equal((await project.virsh("list", "--name")).trim(), "");
    assert.match(await lab("start"), /The cluster is healthy/);
    const after = await identities();
    assert.notEqual(after.master.boot, before.master.boot);
    assert.deepEqual([after.worker.disk, await note()], [before.worker.disk, "precious"]);
  });

  it("rebuilds the worker, and leaves the master running", async () => {
    const before = await identities();
    await lab("rebuild", "node01", "--yes");
    const after = await identities();
    assert.notEqual(after.worker.disk, before.worker.disk);
    assert.deepEqual([after.master, await note()], [before.master, "precious"]);
    assert.equal(JSON.parse(await project.lab("status", "--json")).healthy, true);
  });

  it("leaves nothing after plain pulumi destroy", async () => {
    await project.run("pulumi", "destroy", "--yes", "--skip-preview");
    assert.deepEqual(await project.leftovers(), []);
  });
});
