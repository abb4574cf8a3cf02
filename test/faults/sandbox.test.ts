import assert from "node:assert/strict";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pause, waitFor } from "../../provider/host/wait";
import * as faults from "../support/faults";
import { Project } from "../support/project";
import { scenario } from "../support/scenario";

const { assertDestroyLeavesNothing, disturb, KILLS } = faults;
const SEED = Number(process.env.SEED ?? 311);
const LONG = /^(.*-power|.*-prepare|.*-preload|prerequisites|install)$/;

scenario(`the sandbox stack under faults, with the seed ${SEED}`, function () {
  this.timeout(60 * 60_000);
  const project = new Project("sandbox");
  const home = join(project.root, "home");
  const storagePath = join(home, "disks");
  const random = faults.seeded(SEED);
  const pick = <T>(all: T[]) => all[Math.floor(random() * all.length)];
  const domain = (node: string) => `okd-lab-sandbox-${node}`;
  const row = (...cells: unknown[]) => console.log(`| ${cells.join(" | ")} |`);

  /** State and disks fill up together, as they do on a workstation. It lasts until a guest has stalled. */
  async function fillDisk(lab: number) {
    await project.attempt("dd", ["if=/dev/zero", `of=${home}/filler`, "bs=4M"]);
    const stalled = await waitFor(
      180,
      async () => (await project.virsh("list", "--state-paused", "--name")).trim() !== "",
    );
    KILLS["kill -9 everything"](lab);
    return stalled;
  }

  /** The run may outlive the fault and finish the lab, which would leave the next faults no step to strike. */
  function thenKill(fault: faults.Fault, seconds = 15) {
    return async (lab: number) => {
      const hit = await fault(lab);
      await pause(seconds);
      KILLS["kill -9 Pulumi"](lab);
      return hit;
    };
  }

  function toDomain(command: string, node: string) {
    return () => project.virsh(command, domain(node)).then(() => true);
  }

  /** Each strikes once, at the first start of a step that fits, and ahead of any kill. */
  const others: [name: string, step: RegExp, seconds: number, faults.Fault][] = [
    ["libvirtd killed", /-power$/, 5, () => faults.killLibvirtd(project)],
    ["SSH dropped", /-prepare$/, 2, thenKill(faults.killing(/^ssh /), 3)],
    ["A worker's reboot", /^prerequisites$/, 1, thenKill(toDomain("reboot", "node01"))],
    ["A full disk", /^install$/, 5, fillDisk],
    ["SSH dropped", /^install$/, 10, thenKill(faults.killing(/^ssh /))],
    ["The master's reset", /^install$/, 10, thenKill(toDomain("reset", "master01"))],
  ];

  before(async () => {
    mkdirSync(home);
    // Enough for the preflight's estimate, and less than that once the guest image is stored.
    await project.run("mount", "-t", "tmpfs", "-o", "size=7G", "tmpfs", home);
    project.configure({ storagePath });
    await project.enter();
  });
  after(() => project.attempt("umount", ["--lazy", home]));

  it("converges after a fault at one step after another", async () => {
    const struck = new Set<string>();
    let kills = 0;
    for (let passed = false; !passed;) {
      let name = "";
      const result = await disturb(project, "up", (step) => {
        const index = others.findIndex(([, fits]) => fits.test(step));
        if (index >= 0) {
          const [[title, , seconds, fault]] = others.splice(index, 1);
          name = title;
          return { seconds, fault };
        }
        if (struck.has(step)) return undefined;
        struck.add(step);
        name = pick(Object.keys(KILLS));
        return { fault: KILLS[name], seconds: random() * (LONG.test(step) ? 10 : 0.2) };
      });
      rmSync(join(home, "filler"), { force: true });
      if (result.hit) row(name, result.hit.join(", "), result.passed ? "carried on" : "stopped");
      else if (!result.passed) console.log(result.output);
      if (result.hit && name in KILLS) kills++;
      assert.ok(result.hit || result.passed, "An up that nothing disturbed has failed.");
      assert.ok(result.hit || name in KILLS || !name, `${name} did not strike.`);
      passed = result.passed;
    }
    assert.deepEqual(others, []);
    assert.ok(kills >= 20, `only ${kills} kills`);
    assert.equal(JSON.parse(await project.lab("status", "--json")).healthy, true);
    await project.run("pulumi", "preview", "--expect-no-changes");
  });

  it("passes every check of lab doctor", async () => {
    const { ok, checks } = JSON.parse(await project.lab("doctor", "--json"));
    assert.equal(ok, true);
    assert.equal(checks.filter(({ check }: { check: string }) => check === "ports").length, 3);
  });

  it("leaves nothing after a destroy that is killed and run again", async () => {
    const { hit } = await disturb(
      project,
      "destroy",
      (step) => step === "node01" && { fault: KILLS["kill -9 everything"] },
    );
    row("kill -9 everything", `destroy: ${hit?.join(", ")}`, "stopped");
    assert.ok(hit);
    await assertDestroyLeavesNothing(project, storagePath);
  });
});
