import assert from "node:assert/strict";
import { diagnose } from "../../provider/diagnose";
import { AnsibleLog } from "../../provider/diagnose/ansible-log";
import { cameBackUnchanged } from "../../provider/playbook/repeat";
import { eachLine, fatal, quiet, recap, task } from "../support/ansible-output";

const play = (title = "Configure nodes") => `PLAY [${title}] ****\n\n`;
const FULL = play() + quiet + task("Copy the image", fatal("No space left on device", "old"));
const FAILED = FULL + recap(1, "old");
const by = (process: number) => eachLine(`2026-01-15 18:00:00,100 p=${process} u=root |  `);
const outcome = (log: string) => [diagnose(log).cause, diagnose(log).failed];
const NOTHING = ["unknown", false];

describe("an appended log", () => {
  it("is judged by its last failed run, also under another host name", () => {
    const later = play() + task("Set a boolean", fatal("SELinux is disabled on this host.", "new"));
    for (const log of [FAILED + later, FAILED + later + recap(1, "new")]) {
      assert.deepEqual([diagnose(log).cause, diagnose(log).host], ["selinux-disabled", "new"]);
    }
  });

  it("shows no failure once a later run has passed the task, or has gone further", () => {
    const passed = play() + task("Copy the image", "changed: [new]");
    for (const later of [
      passed,
      passed + recap(0, "new"),
      play() + quiet + quiet + recap(0, "new"),
      play() + recap(0, "new"),
    ]) {
      assert.deepEqual(outcome(FAILED + later), NOTHING);
      assert.doesNotMatch(diagnose(FAILED + later).meaning, /earlier/);
    }
  });

  it("keeps the failure after a run that has not tried what failed", () => {
    const facts = play() + task("Gathering Facts", "ok: [old]");
    const interrupted = `${facts} [ERROR]: User interrupted execution\n`;
    const short = play() + task("Ping", "ok: [old]").repeat(9) + recap(0, "old");
    const other = play("Prerequisites") + quiet + quiet + recap(0, "old");
    for (const later of [interrupted, short, other, short + interrupted, "old | SUCCESS => {\n}\n"]) {
      assert.deepEqual(outcome(FAILED + later), ["disk-full", true], later);
    }
  });

  it("keeps the failure when the task has passed only on another host", () => {
    const both = `${FULL}${recap(1, "old")}other : ok=9 changed=1 unreachable=0 failed=0\n`;
    for (const host of ["other", "localhost"]) {
      const later = play("Another") + task("Copy the image", `ok: [${host}]`).repeat(9) + recap(0, host);
      assert.deepEqual(outcome(both + later), ["disk-full", true]);
    }
  });

  it("is judged by a later start that Ansible refuses, until one after that gets to work", () => {
    const refused = `${FAILED}\nERROR! the playbook: a.yml could not be found\n`;
    assert.deepEqual(outcome(refused), ["installer-checkout-wrong", true]);
    assert.deepEqual(outcome(refused + play() + quiet), NOTHING);
  });

  it("does not put an ad hoc command's failure down to the last task of a good run", () => {
    const { host, task: title } = diagnose(`${play()}${quiet}${recap(0)}n | UNREACHABLE! => {"msg": "odd"}`);
    assert.deepEqual([host, title], ["n", null]);
  });

  it("takes no evidence from the ad hoc commands that follow a failed run", () => {
    const checks = play() + task("Run health checks", fatal("One or more checks failed")) + recap(1);
    const adHoc =
      "m | FAILED | rc=1 >>\nNo package ose-pod available.\n\nn | CHANGED | rc=0 >>\nNo package a available.";
    assert.deepEqual(outcome(`${by(7)(checks)}\n${by(8)(adHoc)}`), ["health-check-failed", true]);
  });

  it("is judged by an interrupted run, which names the failure that it has not got past", () => {
    const { failed, task: last, meaning } = diagnose(FAILED + play() + quiet);
    assert.deepEqual([failed, last], [false, "etcd : Copy a file"]);
    assert.match(meaning, /An earlier run failed in "Copy the image"/);
  });

  it("is split where a run without a recap has ended", () => {
    const passed = task("Copy the image", "changed: [new]");
    const opening = play("Initialization Checkpoint Start");
    assert.deepEqual(outcome(`${FULL} [ERROR]: User interrupted execution\n${play()}${passed}`), NOTHING);
    assert.deepEqual(outcome(opening + FULL + opening + passed), NOTHING);
    assert.deepEqual(outcome(`${by(7)(FULL)}\n${by(8)(play() + passed)}`), NOTHING);
    // Here the other hosts carry on in the same run.
    assert.deepEqual(outcome(`${by(7)(FULL)}\n${by(7)(play() + passed)}`), ["disk-full", true]);
  });

  it("is split into the runs of kubeadm", () => {
    const run = (end: string) => `[preflight] Running pre-flight checks\n${end}\n`;
    const swap = run("[ERROR Swap]: running with swap on is not supported");
    assert.deepEqual(outcome(swap + run("[ERROR Port-6443]: Port 6443 is in use")), ["kubeadm-leftovers", true]);
    assert.deepEqual(outcome(swap + run("This node has joined the cluster")), NOTHING);
    for (const later of [run(""), "Complete!\n", run("[reset] Stopping\nCannot connect to the Docker daemon")]) {
      assert.deepEqual(outcome(swap + later), ["swap-enabled", true], later);
    }
  });
});

describe("a failure that comes back", () => {
  function attempt(title: string, ...lines: string[]) {
    const log = new AnsibleLog([]);
    for (const line of (task(title, ...lines) + recap(1, "m") + recap(1, "n")).split("\n")) log.read(line);
    return log;
  }
  const refused = (time: string, port: number) =>
    fatal(
      `E0115 ${time} ${port} a.go:7] read tcp 192.0.2.4:${port}->192.0.2.5:443 after ${port / 1000}s, /tmp/a-${port}`,
    );

  it("is unchanged although its times, ports and temporary names differ", () => {
    assert.ok(
      cameBackUnchanged(attempt("A", refused("18:00:01.5", 41234)), attempt("A", refused("18:09:00.25", 50001))),
    );
  });

  it("has gained with a later task, fewer hosts or items, or another count", () => {
    const item = 'failed: [m] (item=a) => {"msg": "not ready"}';
    const pairs = [
      [attempt("A", fatal("no")), attempt("B", fatal("no"))],
      [attempt("A", fatal("no"), fatal("no", "n")), attempt("A", fatal("no"))],
      [attempt("A", item, item), attempt("A", item)],
      [attempt("A", fatal("1 of 3 pods")), attempt("A", fatal("2 of 3 pods"))],
      [attempt("A"), attempt("A")],
    ];
    assert.deepEqual(
      pairs.map(([before, now]) => cameBackUnchanged(before, now)),
      [false, false, false, false, false],
    );
  });
});
