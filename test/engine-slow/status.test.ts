import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../../provider/host/wait";
import { kindOf } from "../../provider/steps/kinds";
import { KILLS } from "../support/faults";
import { type BlankLab, blankLab } from "../support/machines";
import type { Project } from "../support/project";
import { scenario } from "../support/scenario";

const UP = ["up", "--stack", "dev", "--yes", "--skip-preview"];

scenario("lab status beside an up", () => {
  let lab: BlankLab;
  let project: Project;

  /** Runs an `up` until `status` says what is expected, and then kills it. Gives the JSON, and all that the `up` said. */
  async function during(program: string, expected: RegExp) {
    const up = project.attempt(program, UP);
    let json;
    try {
      await eventually(120, async () => assert.match(await project.lab("status"), expected));
      json = JSON.parse(await project.lab("status", "--json"));
    } finally {
      KILLS["kill -9 everything"](Number(up.pid));
    }
    return { json, said: String((await up).all) };
  }

  before(async () => {
    lab = await blankLab([]);
    project = lab.project;
    // No sshd may stand in for the node, so that its boot never ends. Earlier tests leave its address on loopback.
    await project.run("ip", "address", "flush", "dev", "lo", "to", "192.168.123.0/24");
    project.configure({ nodes: { master01: { role: "master" } }, machine: { cpus: 1, memory: "256MiB" } });
  });
  after(() => lab.end());

  it("sees a plain pulumi up that has made nothing yet", async () => {
    writeFileSync(join(project.folder, "test/engine/programs/held.ts"), "setInterval(() => undefined, 1000);");
    project.useProgram("test/engine/programs/held.ts");
    const { json } = await during("pulumi", /An up is running, since .* UTC[^]*as an up is running\nNext: wait/);
    assert.deepEqual([json.healthy, json.run.command, json.run.steps], [false, "up", []]);
    assert.equal(JSON.parse(await project.lab("status", "--json")).run, null);
    project.useProgram("test/engine/programs/machines.ts");
  });

  it("names the step that lab up is at, and says of a killed one that it did not finish", async () => {
    const { json } = await during("scripts/lab", /lab-master01-power \(.*\): Waiting for master01 to boot/);
    assert.equal(json.run.steps[0].name, "lab-master01-power");
    const said = await project.lab("status");
    assert.match(said, /the last up did not finish\nNext: scripts\/lab up/);
    assert.doesNotMatch(said, /is running/);
  });

  it("has the time of the last boot, as plain pulumi up itself has", async () => {
    const boot = { type: "okd-lab:index:Power", name: "", inputs: { connection: { user: "centos" } } };
    const times = { [String((await kindOf(boot, "create"))?.key)]: [83] };
    writeFileSync(join(project.root, "home/step-times.json"), JSON.stringify(times));
    await project.run("pulumi", "cancel", "--yes");
    const { said } = await during("pulumi", /lab-master01-power \(.*; 1m23s last time\): Waiting/);
    assert.match(said, /\[1m23s last time\] Waiting for master01 to boot/);
  });
});
