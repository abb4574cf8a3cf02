import assert from "node:assert/strict";
import { copyFileSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../support/project";
import { scenario } from "../support/scenario";

scenario("Kubernetes 1.17, with nothing standing in", function () {
  this.timeout(30 * 60_000);
  const project = new Project("kubernetes-1.17");

  after(() => project.stopHypervisor());

  it("comes up from its example", async () => {
    copyFileSync(join(project.folder, "examples/Pulumi.kubernetes-1.17.yaml"), project.stackFile);
    assert.match(await project.watch("scripts/lab", "up", "--stack", project.stack, "--yes"), /Kubernetes is up/);
  });

  it("has three Ready nodes of that version, on Docker", async () => {
    await project.enter();
    const kubeconfig = join(project.root, "kubeconfig");
    writeFileSync(kubeconfig, await project.lab("kubeconfig"));
    const nodes = await project.run("kubectl", "--kubeconfig", kubeconfig, "get", "nodes", "--output", "wide");
    assert.equal(nodes.match(/^\S+ +Ready .* v1\.17\.5 .* docker:\/\//gm)?.length, 3, nodes);
  });

  it("passes lab verify", async () => {
    await project.watch("scripts/lab", "verify", "--stack", project.stack);
  });

  it("is destroyed", async () => {
    await project.lab("destroy", "--yes");
    assert.ok(!existsSync(join(project.root, "home/hypervisor")));
  });
});
