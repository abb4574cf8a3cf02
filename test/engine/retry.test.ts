import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import type { PlaybookRun } from "../../common/playbook";
import { processName } from "../../common/processes";
import { blueprint } from "../../components/distributions";
import type { Context } from "../../provider/handler";
import { waitFor } from "../../provider/host/wait";
import { jobFor, runPlaybook } from "../../provider/playbook/retry";
import { playbook } from "../../provider/resources/playbook";
import { type Guest, startGuest } from "../support/sshd";

/** Fails while `failures` has lines, with that file's first line as its log, and waits while `hold` exists. */
const ANSIBLE = `#!/bin/bash
echo "\${3#playbooks/}" >>ran
echo $$ >pid
cat banner 2>/dev/null
while [ -e hold ]; do sleep 0.1; done
log=$(head -n 1 failures 2>/dev/null)
[ -n "$log" ] || exit 0
sed -i 1d failures
cat "$log"
exit 2`;

const REFUSED = join(__dirname, "../fixtures/logs/8443-refused.log");
const AFTER_MASTER = [
  "openshift-master/additional_config.yml",
  "openshift-node/join.yml",
  "openshift-master/components.yml",
];

describe("a playbook on a real sshd", () => {
  let guest: Guest;
  let run: PlaybookRun;
  let told: string[];
  const context = { progress: () => undefined, tell: (line: string) => told.push(line) } as unknown as Context;
  const file = (name: string) => join(guest.folder, "home", name);
  const ran = () => (existsSync(file("ran")) ? readFileSync(file("ran"), "utf8").trim().split("\n") : []);
  const failNext = (times: number) => writeFileSync(file("failures"), `${REFUSED}\n`.repeat(times));
  const started = async () => assert.ok(await waitFor(20, async () => existsSync(file("pid")), 0.1));

  beforeEach(async () => {
    told = [];
    guest = await startGuest(2202);
    guest.write("bin/ansible-playbook", ANSIBLE, 0o755);
    guest.write("bin/curl", "#!/bin/sh\necho waited >>ran; echo ok", 0o755);
    const { plan, distribution } = blueprint({}, "test");
    guest.write("home/evidence", "");
    const nodes = [{ name: "master01", connection: guest.connection, variables: {} }];
    const inspection = { checks: "cat findings", evidence: "cat evidence", nodes };
    const onMaster = { master: guest.connection, folder: file(""), attempts: 2, machines: ["disk"], inspection };
    run = { ...distribution.installer.playbooks(plan).install, ...onMaster, inventory: "all: {}\n" };
  });
  afterEach(() => guest.stop());

  it("checks no node until its peer has finished a reboot", async () => {
    const worker = await startGuest(2203);
    const states = join(worker.folder, "home/states");
    // Each question takes one state. While the node is down, its connection breaks.
    worker.write("home/states", "stopping\ndown\nstarting\ndegraded\n");
    const systemctl = `#!/bin/sh
      state=$(head -n 1 states); sed -i 1d states
      if [ "$state" = down ]; then exit 255; fi
      echo "$state"; exit 1`;
    worker.write("bin/systemctl", systemctl, 0o755);
    const checks = `if [ -s ${states} ]; then printf 'failed\\tports\\tports-blocked\\tNo peer\\n'; fi`;
    const nodes = [...run.inspection.nodes, { name: "node01", connection: worker.connection, variables: {} }];
    try {
      await runPlaybook("install", { ...run, inspection: { ...run.inspection, checks, nodes } }, context);
      assert.deepEqual(ran(), ["deploy_cluster.yml"]);
    } finally {
      await worker.stop();
    }
  });

  it("names task, host, message and log when attempts run out, and the next run carries on", async () => {
    failNext(2);
    await assert.rejects(runPlaybook("install", run, context), ({ message }: Error) => {
      assert.match(
        message,
        /^deploy_cluster\.yml failed in Master Install, after 2 attempts\. It has failed exactly as/,
      );
      assert.match(
        message,
        /Task: +openshift_control_plane : Report control plane errors\n +Host: +master01\.example\.test/,
      );
      assert.match(message, /Message: Control plane pods didn't come up[^]*\/var\/log\/okd-lab\/install\.log/);
      return true;
    });
    assert.equal(await jobFor("install", run).exists(), true);
    await runPlaybook("install", run, context);
    assert.equal(await jobFor("install", run).exists(), false);
    const again = ["waited", "openshift-master/config.yml"];
    assert.deepEqual(ran(), ["deploy_cluster.yml", ...again, ...again, ...AFTER_MASTER]);
    assert.match(told[0], /Attempt 2 of 2 carries on from Master Install/);
  });

  it("gives each phase its own attempts", async () => {
    const joinLog =
      "TASK [Set Node Join 'In Progress'] ***\nINSTALLER STATUS ***\nNode Join  : In Progress (0:01:00)\n";
    guest.write("home/join.log", joinLog);
    writeFileSync(file("failures"), `${REFUSED}\njoin.log\njoin.log\n`);
    await assert.rejects(runPlaybook("install", run, context), /failed in Node Join, after 2 attempts/);
    assert.deepEqual(
      told.map((line) => line.split(",")[0]),
      ["Attempt 2 of 2 carries on from Master Install", "Attempt 2 of 2 carries on from Node Join"],
    );
  });

  const LOOPBACK_ETCD = readFileSync(join(__dirname, "../fixtures/failures/hosts-file-loopback-etcd/node.log"));

  it("runs once when the node's evidence shows a cause that no waiting cures", async () => {
    failNext(2);
    writeFileSync(file("evidence"), LOOPBACK_ETCD);
    await assert.rejects(
      runPlaybook("install", run, context),
      /after 1 attempt\. Another would[^]*Cause: +etcd-address-mismatch/,
    );
    assert.deepEqual(ran(), ["deploy_cluster.yml"]);
  });

  it("ends the wait for the control plane as soon as the master shows such a cause", async () => {
    writeFileSync(file("hold"), "");
    const task = "TASK [openshift_control_plane : Wait for all control plane pods to come up and become ready] ***";
    writeFileSync(file("banner"), `TASK [Set Master install 'In Progress'] ***\n${task}\n`);
    writeFileSync(file("evidence"), LOOPBACK_ETCD);
    await assert.rejects(
      runPlaybook("install", run, context),
      /failed in Master Install[^]*ended early[^]*etcd-address-mismatch/,
    );
    assert.equal(processName(Number(readFileSync(file("pid"), "utf8"))), undefined);
    writeFileSync(file("evidence"), "");
    rmSync(file("hold"));
    await runPlaybook("install", run, context);
    assert.deepEqual(ran().slice(0, 3), ["deploy_cluster.yml", "waited", "openshift-master/config.yml"]);
  });

  it("starts no playbook on a node that fails a check", async () => {
    writeFileSync(file("findings"), "failed\thost name\thostname-mismatch\tIt is other.\n");
    await assert.rejects(
      runPlaybook("install", run, context),
      /not started:\n +FAILED \[hostname-mismatch\] master01: It is other/,
    );
    assert.deepEqual(ran(), []);
  });

  it("lets a playbook mend the runtime that an earlier one has broken", async () => {
    const down = () => writeFileSync(file("findings"), "failed\truntime\truntime-down\tIt is off.\n");
    down();
    await assert.rejects(runPlaybook("install", run, context), /FAILED \[runtime-down\]/);
    rmSync(file("findings"));
    await runPlaybook("prerequisites", run, context);
    down();
    await runPlaybook("install", run, { ...context, warn: (line) => told.push(line) });
    assert.deepEqual(told, ["master01: It is off."]);
  });

  it("starts from the top when the inventory has changed since the failure", async () => {
    failNext(1);
    await assert.rejects(runPlaybook("install", { ...run, attempts: 1 }, context), /after 1 attempt\./);
    await runPlaybook("install", { ...run, inventory: "all: {vars: {}}\n" }, context);
    assert.deepEqual(ran(), ["deploy_cluster.yml", "deploy_cluster.yml"]);
  });

  it("attaches to a run in progress, through a broken connection, and does not start it twice", async () => {
    writeFileSync(file("hold"), "");
    await jobFor("install", run).start(run.folder, run.inventory, { playbooks: [run.playbook] });
    await started();
    const attached = runPlaybook("install", run, context);
    assert.ok(await waitFor(20, async () => !(await execa("pgrep", ["-x", "tail"], { reject: false })).failed, 0.1));
    assert.equal((await guest.dropConnections()).exitCode, 0);
    rmSync(file("hold"));
    await attached;
    assert.deepEqual(ran(), ["deploy_cluster.yml"]);
  });

  it("runs again after the job itself was killed", async () => {
    writeFileSync(file("hold"), "");
    const running = runPlaybook("install", run, context);
    await started();
    const { stdout: group } = await execa("ps", ["-o", "pgid=", "-p", readFileSync(file("pid"), "utf8").trim()]);
    process.kill(-Number(group), "SIGKILL");
    rmSync(file("hold"));
    await running;
    assert.deepEqual(ran(), ["deploy_cluster.yml", "deploy_cluster.yml"]);
  });

  it("runs the prerequisites first only for machines that have not had them", async () => {
    const common = { ...run, volume: "disk", variables: {} };
    const after = { job: "prerequisites", playbook: "prerequisites.yml" };
    await playbook.create({ ...common, ...after }, context);
    await playbook.create({ ...common, job: "install", after }, context);
    await playbook.create({ ...common, job: "install", after, machines: ["disk", "new"] }, context);
    assert.deepEqual(ran(), ["prerequisites.yml", "deploy_cluster.yml", "prerequisites.yml", "deploy_cluster.yml"]);
  });
});
