import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../support/project";
import { installCode, recordState, RELEASE, RELEASED_CONFIG, useKnownPassphrase } from "../support/released";
import { scenario } from "../support/scenario";

scenario(`an upgrade of a lab that ${RELEASE} has built`, function () {
  this.timeout(60 * 60_000);
  const project = new Project("sandbox");
  const lab = (verb: string, ...args: string[]) => project.watch("scripts/lab", verb, "--stack", "sandbox", ...args);
  const on = (node: string, command: string) => project.lab("ssh", node, "--", command);
  const bootIds = () =>
    Promise.all(["master01", "node01"].map((node) => on(node, "cat /proc/sys/kernel/random/boot_id")));
  const playbookRuns = async () => (await project.lab("logs")).match(/^=== started .*/gm);
  const data = async () => [
    await project.run("kubectl", "get", "configmap", "note", "--ignore-not-found", "-o", "jsonpath={.data.text}"),
    await on("node01", "cat note"),
  ];
  let before: unknown;

  after(() => project.stopHypervisor());

  it("builds the lab and saves a snapshot with that release", async () => {
    await installCode(project.folder, "released");
    useKnownPassphrase(project);
    project.configure(RELEASED_CONFIG);
    assert.match(await lab("up", "--yes"), /Kubernetes is up/);
    await project.enter();
    await project.run("kubectl", "create", "configmap", "note", "--from-literal=text=precious");
    await on("node01", "echo precious >note");
    await lab("snapshot", "save", "old");
    assert.ok(await playbookRuns(), "the log shows when a playbook starts");
    before = [await bootIds(), await playbookRuns()];
    if (process.env.RECORD_STATE) await recordState(project);
  });

  it("restarts no VM, runs no playbook and keeps the data in an up with today's code", async () => {
    await installCode(project.folder, "today's");
    assert.match(await lab("up", "--yes"), /Kubernetes is up/);
    assert.deepEqual([await bootIds(), await playbookRuns()], before);
    assert.deepEqual(await data(), ["precious", "precious"]);
    await project.run("pulumi", "preview", "--expect-no-changes");
  });

  it("restores the old snapshot", async () => {
    await project.run("kubectl", "delete", "configmap", "note");
    await on("node01", "echo spoilt >note");
    assert.deepEqual(await data(), ["", "spoilt"]);
    assert.match(await lab("snapshot", "restore", "old", "--yes"), /The cluster is healthy/);
    assert.deepEqual(await data(), ["precious", "precious"]);
  });

  it("is destroyed", async () => {
    await lab("destroy", "--yes");
    assert.ok(!existsSync(join(project.root, "home/hypervisor")));
  });
});
