import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { assertDestroyLeavesNothing, disturb, killLibvirtd, KILLS, seeded } from "../support/faults";
import { type BlankLab, blankLab } from "../support/machines";

describe("an up of a lab's machines that is killed again and again", () => {
  let lab: BlankLab;
  before(async () => {
    lab = await blankLab(["192.168.123.159"]);
  });
  after(() => lab.end());

  it("converges after a seeded kill at each step, and a dead libvirtd", async () => {
    const { project } = lab;
    const storagePath = join(project.root, "disks");
    project.configure({ nodes: { master01: { role: "master" } }, machine: { cpus: 1, memory: "256MiB" }, storagePath });
    const random = seeded(5);
    const stackFile = readFileSync(project.stackFile, "utf8");
    assert.doesNotMatch(stackFile, /encryptionsalt/);
    const faults = [...Object.values(KILLS), () => killLibvirtd(project)];
    const struck = new Set<string>();
    const fresh = (step: string) => !/preflight|credentials|claim/.test(step) && !struck.has(step) && struck.add(step);
    for (let passed = false; !passed;) {
      const result = await disturb(
        project,
        "up",
        (step) => fresh(step) && { fault: faults[struck.size % 5], seconds: random() * 0.15 },
      );
      assert.ok(result.passed || result.hit, result.output);
      assert.equal(readFileSync(project.stackFile, "utf8"), stackFile);
      passed = result.passed;
    }
    assert.ok(struck.size >= 5, [...struck].join());
    await project.run("pulumi", "preview", "--expect-no-changes");
    await assertDestroyLeavesNothing(project, storagePath);
  });
});
