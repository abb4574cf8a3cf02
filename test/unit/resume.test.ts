import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { blueprint } from "../../components/distributions";
import { AnsibleLog, describeFailure } from "../../provider/diagnose/ansible-log";
import { nextAttempt } from "../../provider/diagnose/phases";

function after(text: string, raw = {}, playbooks = "playbooks/deploy_cluster.yml") {
  const { plan, distribution } = blueprint(raw, "test");
  const { phases } = distribution.installer.playbooks(plan).install;
  const log = new AnsibleLog(phases);
  for (const line of `=== playbooks ${playbooks}\n${text}`.split("\n")) log.read(line);
  const next = nextAttempt(log, phases);
  return { log, waits: Boolean(next.settle), playbooks: next.playbooks.map((path) => path.replace("playbooks/", "")) };
}

const stoppedIn = (title: string) =>
  `INSTALLER STATUS ***\nInitialization  : Complete (0:00:19)\n${title}  : In Progress (0:00:29)`;
const opens = (task: string) => `TASK [Set ${task} 'In Progress'] ****`;

describe("carrying on after a failure", () => {
  it("waits for the control plane after Master Install, and then runs all that follows", () => {
    const { waits, playbooks, log } = after(readFileSync(join(__dirname, "../fixtures/logs/8443-refused.log"), "utf8"));
    assert.ok(waits);
    assert.deepEqual(playbooks, [
      "openshift-master/config.yml",
      "openshift-master/additional_config.yml",
      "openshift-node/join.yml",
      "openshift-master/components.yml",
    ]);
    assert.match(describeFailure(log), /Report control plane errors\n.*master01\.example\.test\n.*didn't come up/);
  });

  it("goes on with the components that are switched on, and no others", () => {
    assert.deepEqual(after(stoppedIn("Web Console Install")).playbooks, [
      "openshift-web-console/config.yml",
      "openshift-console/config.yml",
    ]);
    const { playbooks, waits } = after(stoppedIn("Console Install"), { install: { components: ["service-catalog"] } });
    assert.deepEqual(
      [playbooks, waits],
      [["openshift-console/config.yml", "openshift-service-catalog/config.yml"], false],
    );
  });

  it("starts again after a failed health check", () => {
    assert.deepEqual(after(stoppedIn("Health Check")).playbooks, ["deploy_cluster.yml"]);
  });

  it("repeats a resumed playbook that failed before its own phase, and skips those that passed", () => {
    const text = `${opens("Master install")}\n=== playbooks b c\n${opens("install initialization")}\nInitialization  : In Progress (0:00:01)`;
    assert.deepEqual(after(text, {}, "a b c").playbooks, ["b", "c"]);
  });

  it("goes back to where one worker failed, though every phase says Complete", () => {
    const { playbooks, log } = after(
      [
        opens("Node Bootstrap Preparation"),
        "TASK [Install packages] ***",
        'failed: [node01] (item=a => b) => {"msg": "No package matching"}',
        'fatal: [node01]: FAILED! => {"msg": "All items completed"}',
        'fatal: [master01 -> localhost]: FAILED! => {"msg": "harmless"}',
        "...ignoring",
        opens("Hosted install"),
        "master01 : ok=9 changed=1 unreachable=0 failed=0",
        "node01   : ok=3 changed=1 unreachable=0 failed=1",
        "Hosted Install  : Complete (0:00:29)",
      ].join("\n"),
    );
    assert.equal(playbooks[0], "openshift-node/bootstrap.yml");
    assert.deepEqual(
      log.failures().map(({ host, message }) => [host, message]),
      [["node01", "No package matching"]],
    );
  });

  it("goes back to the phase in which a run was cut off, and says that it was", () => {
    const { playbooks, log } = after(`${opens("Node Join")}\nTASK [Approve] ***`);
    assert.equal(playbooks[0], "openshift-node/join.yml");
    assert.match(describeFailure(log), /was cut off[^]*TASK \[Approve\]/);
  });

  it("gives the reason of each failed health check", () => {
    const checks = { disk_availability: {}, memory_availability: { failed: true, msg: "3.7 GiB is too little" } };
    const result = JSON.stringify({ msg: "One or more checks failed", checks });
    const { log } = after(`fatal: [a]: FAILED! => ${result}\na : ok=0 changed=0 unreachable=0 failed=1`);
    assert.equal(
      log.failures()[0].message,
      'One or more checks failed\ncheck "memory_availability":\n3.7 GiB is too little',
    );
  });

  it("reports an unreachable host, which the installer's summary leaves out", () => {
    const { log } = after(
      'fatal: [node02]: UNREACHABLE! => {"msg": "No route to host"}\nnode02 : ok=0 changed=0 unreachable=1 failed=0',
    );
    assert.match(describeFailure(log), /node02\n.*No route to host/);
  });
});
