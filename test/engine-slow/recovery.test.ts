import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { assertDestroyLeavesNothing, disturb, KILLS } from "../support/faults";
import { type BlankLab, blankLab } from "../support/machines";
import { Project } from "../support/project";
import { scenario } from "../support/scenario";

scenario("a lab's machines under faults", () => {
  let lab: BlankLab;
  let project: Project;
  let small: string;
  let storagePath: string;
  const up = ["scripts/lab", "up", "--yes", "--skip-preview"] as const;
  const assertConverges = async () => {
    assert.doesNotMatch(await project.succeeds(...up), /pending operations/);
    assert.equal((await project.virsh("list", "--name")).trim(), "okd-lab-dev-master01");
  };

  before(async () => {
    lab = await blankLab(["192.168.123.159"], async (made) => {
      mkdirSync((small = join(made.root, "small")));
      await made.run("mount", "-t", "tmpfs", "-o", "size=16M", "tmpfs", small);
    });
    project = lab.project;
    storagePath = join(small, "disks");
    const machine = { cpus: 1, memory: "256MiB" };
    project.configure({ nodes: { master01: { role: "master" } }, machine, storagePath });
  });
  after(async () => {
    await lab.end();
    await project.run("umount", "--lazy", small);
  });

  it("stops at a full disk, and carries on when there is room", async () => {
    await project.attempt("dd", ["if=/dev/zero", `of=${small}/filler`]);
    assert.match(await project.fails(...up), /Only a part of|No space left/);
    rmSync(join(small, "filler"));
    await assertConverges();
  });

  it("keeps the lab from a second checkout, and follows the one that adopts it", async () => {
    const second = new Project("dev");
    second.env = project.env;
    assert.match(await second.fails("scripts/lab", "destroy", "--yes"), /belongs to \S+\/project, [^]* adopt/);
    assert.match(await second.fails("scripts/lab", "adopt"), /add --yes/);
    await second.lab("adopt", "--yes");
    assert.ok((await project.fails("scripts/lab", "up", "--yes")).includes(`belongs to ${second.folder}`));
    await project.lab("adopt", "--yes");
    assert.match(await project.virsh("list", "--name"), /okd-lab-dev-master01/);
  });

  it("names a cut-off state and a lost passphrase, removes the lab all the same, and builds it anew", async () => {
    const state = join(project.root, "home/state/.pulumi/stacks/okd-lab/dev.json");
    const passphrase = join(project.root, "home/passphrase");
    const whole = readFileSync(state);
    truncateSync(state, 2000);
    assert.match(await project.fails("scripts/lab", "destroy", "--yes"), /dev\.json is cut off[^]*dev\.json\.bak/);
    writeFileSync(state, whole);

    rmSync(passphrase);
    assert.match(await project.fails("scripts/lab", "status"), /home\/passphrase is missing[^]*--remove okd-lab-dev/);
    assert.ok(!existsSync(passphrase));

    writeFileSync(passphrase, "another");
    assert.match(await project.lab("list", "--remove", "okd-lab-dev", "--yes"), /Removed[^]*can be built anew/);
    assert.ok(!existsSync(storagePath) && !existsSync(join(project.root, "home/hypervisor")));
    await assertConverges();
  });

  it("carries on with an up after a destroy was killed while it wrote the state", async () => {
    const { hit } = await disturb(
      project,
      "destroy",
      (step) => step === "master01" && { fault: KILLS["kill -9 everything"], seconds: 0.2 },
    );
    assert.ok(hit);
    // As a kill leaves it once in a while.
    writeFileSync(join(project.root, "home/state/.pulumi/stacks/okd-lab/dev.json.attrs"), "");
    await assertConverges();
    await assertDestroyLeavesNothing(project, storagePath);
  });

  it("keeps other runs away from a live one, and destroys the VM that a dead one never recorded", async () => {
    // With no answer over SSH the VM's step does not end.
    await lab.guest.stop();
    const fault = async (pid: number) => {
      const lock = join(project.root, "home/state/.pulumi/locks/organization/okd-lab/dev");
      for (const verb of ["up", "destroy"]) {
        assert.match(await project.fails("scripts/lab", verb, "--yes"), /Another run is changing the stack dev/);
      }
      process.kill(pid, "SIGKILL");
      const { stdout: holder } = await project.attempt("sh", ["-c", `cat ${lock}/*.json`]);
      assert.match(await project.fails("scripts/lab", "destroy", "--yes"), /Pulumi \(process \d+\) is changing/);
      writeFileSync(join(lock, "half-written.json.tmp"), "");
      return process.kill(JSON.parse(holder).pid, "SIGKILL");
    };
    assert.ok((await disturb(project, "up", (_step, line) => /Waiting for master01/.test(line) && { fault })).hit);
    // As a kill just before the end of the VM's definition leaves it.
    const file = join(project.root, "home/state/.pulumi/stacks/okd-lab/dev.json");
    const state = JSON.parse(readFileSync(file, "utf8"));
    const { latest } = state.checkpoint;
    latest.resources = latest.resources.filter(({ type }) => type !== "okd-lab:index:Domain");
    latest.pending_operations = [];
    writeFileSync(file, JSON.stringify(state));
    assert.doesNotMatch(await project.run("pulumi", "stack", "--show-urns"), /index:Domain/);
    assert.ok(existsSync(storagePath) && (await project.virsh("list", "--name")).includes("master01"));
    await assertDestroyLeavesNothing(project, storagePath);
  });
});
