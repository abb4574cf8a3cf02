import execa from "execa";
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { currentRun, describeRun } from "../../cli/current-run";
import { homePath } from "../../common/paths";
import { rememberSecrets } from "../../common/redact";
import { AnsibleLog } from "../../provider/diagnose/ansible-log";
import { readNotices } from "../../provider/host/notices";
import { phaseTimer } from "../../provider/playbook/watch";
import { stepFollower } from "../../provider/steps";
import { kindOf } from "../../provider/steps/kinds";
import { recordTime, usualTime } from "../../provider/steps/measured";
import { noticesFolder, type RunNotice } from "../../provider/steps/running";
import { register } from "../support/mocks";
import { scratchFolder } from "../support/project";

function inOwnHome() {
  const home = process.env.OKD_LAB_HOME;
  beforeEach(() => (process.env.OKD_LAB_HOME = scratchFolder()));
  afterEach(() => (home === undefined ? delete process.env.OKD_LAB_HOME : (process.env.OKD_LAB_HOME = home)));
}

const type = "okd-lab:index:Power";
const boot = {
  urn: `urn:pulumi:dev::okd-lab::${type}::lab-node01-power`,
  op: "create" as const,
  inputs: { connection: { user: "nobody" } },
};
const keyOfBoot = async () => (await kindOf({ type, name: "", inputs: boot.inputs }, "create"))?.key ?? assert.fail();
const quiet = () => undefined;

describe("a step's usual time", () => {
  inOwnHome();

  it("is the published one until this host has its own, and then the range of the last five", () => {
    const said = [undefined, 900, 83, 90, 95, 101, 85].map((seconds) => {
      if (seconds) recordTime("boot", seconds);
      return usualTime("boot", "1 to 4 minutes");
    });
    assert.deepEqual(
      [said[0], said[1], said[5], said[6]],
      ["usually 1 to 4 minutes", "15m00s last time", "usually 1m23s to 15m00s here", "usually 1m23s to 1m41s here"],
    );
  });

  it("is left out for a step that is quick here, or of which nothing is known", () => {
    recordTime("quick", 3);
    assert.deepEqual([usualTime("quick", "an hour"), usualTime("unknown")], [undefined, undefined]);
  });

  it("starts afresh from a damaged file", () => {
    writeFileSync(homePath("step-times.json"), '{"boot": "long"}');
    recordTime("boot", 60);
    assert.equal(usualTime("boot"), "1m00s last time");
  });

  it("is kept apart by distribution, and shared by a lab's like nodes", async () => {
    const kinds = async (distribution: string) => {
      const { found } = await register({ distribution });
      const names = ["node01-power", "node02-power", "install", "prerequisites", "node01-membership", "api", "health"];
      const kindNamed = async (name: string) =>
        (await kindOf({ name, ...(found.get(`lab-${name}`) ?? assert.fail(name)) }, "create")) ?? assert.fail(name);
      return Promise.all(names.map(kindNamed));
    };
    const [okd, kubernetes] = [await kinds("okd"), await kinds("kubernetes")];
    assert.equal(okd[0].key, okd[1].key);
    assert.equal(new Set([...okd, ...kubernetes].map(({ key }) => key)).size, 12);
    assert.match(String(okd[2].published), /45 minutes/);
    // The figures for Kubernetes were all measured without KVM.
    const hasFigures = kubernetes[0].key.includes("emulated");
    for (const index of [0, 2, 4, 5]) assert.equal(kubernetes[index].published !== undefined, hasFigures);
  });

  it("leads each line of progress", async () => {
    recordTime(await keyOfBoot(), 83);
    const lines: string[] = [];
    await stepFollower()(
      boot,
      (line) => lines.push(line),
      async ({ progress }) => progress("Waiting"),
    );
    assert.deepEqual(lines, ["[1m23s last time] Waiting"]);
  });

  it("is measured only on a step that has done all its work and passed", async () => {
    const follow = stepFollower();
    await assert.rejects(follow(boot, quiet, () => Promise.reject(new Error("no"))));
    await follow(boot, quiet, async ({ timing }) => timing?.discard());
    await follow({ ...boot, op: "update" }, quiet, async () => undefined);
    await follow(boot, quiet, async () => undefined);
    const stored: Record<string, number[]> = JSON.parse(readFileSync(homePath("step-times.json"), "utf8"));
    assert.deepEqual(
      Object.entries(stored).map(([key, times]) => [key, times.length]),
      [[await keyOfBoot(), 1]],
    );
  });

  it("fails no step when it cannot be stored", async () => {
    process.env.OKD_LAB_HOME = homePath("a-file");
    writeFileSync(process.env.OKD_LAB_HOME, "");
    assert.equal(await stepFollower()(boot, quiet, async () => "done"), "done");
  });

  it("is measured for each phase of a playbook that passes", () => {
    const phasesOf = (status: number) => {
      const log = new AnsibleLog(["etcd", "Master"].map((title) => ({ title, marker: `TASK [Set ${title}` })));
      const recorded: unknown[] = [];
      let minutes = 0;
      const timing = { usualOf: quiet, discard: quiet, record: (...both: unknown[]) => recorded.push(both) };
      const afterLine = phaseTimer(log, timing, () => minutes * 60_000);
      for (const line of ["=== playbooks a", "TASK [Set etcd]", "ok", "TASK [Set Master]", `=== exit ${status}`]) {
        minutes++;
        log.read(line);
        afterLine();
      }
      return recorded.join(" ");
    };
    assert.deepEqual([phasesOf(0), phasesOf(2)], ["etcd,120 Master,60", "etcd,120"]);
  });
});

describe("a run that is under way", () => {
  inOwnHome();
  const notices = () => readNotices<RunNotice>(noticesFolder("okd-lab", "dev"));

  it("names a step for as long as that lasts, and no secret in it", async () => {
    rememberSecrets(["hush-of-a-step"]);
    const follow = stepFollower();
    await follow(boot, quiet, async ({ progress }) => {
      progress("Using hush-of-a-step");
      // The start of another step writes the notice at once.
      await follow({ ...boot, op: "delete" }, quiet, async () => undefined);
      const said = describeRun(currentRun(notices()) ?? assert.fail());
      assert.match(said, /is running, since .* UTC .*\n {2}lab-node01-power \(\d+m\d\ds\): Using /);
      assert.doesNotMatch(said, /hush/);
    });
    assert.deepEqual(notices()[0].steps, []);
  });

  it("is over when its process is killed, and leaves no file", async () => {
    const script = `require("tsx/cjs");
      require(${JSON.stringify(join(__dirname, "../../provider/host/notices.ts"))})
        .openNotice(process.argv[1]).write({ command: "up" });
      console.log("written");
      setInterval(() => undefined, 1000);`;
    const writer = execa("node", ["-e", script, noticesFolder("okd-lab", "dev")], { reject: false });
    await once(writer.stdout ?? assert.fail(), "data");
    const whileAlive = [notices(), notices()];
    writer.kill("SIGKILL");
    await writer;
    assert.deepEqual(whileAlive, [[{ command: "up" }], [{ command: "up" }]]);
    assert.deepEqual([notices(), readdirSync(noticesFolder("okd-lab", "dev"))], [[], []]);
  });
});
