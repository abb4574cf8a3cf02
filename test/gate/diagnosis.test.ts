/** Every way in which the real installers give up on purpose gets the right verdict. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { programs } from "../../components/distributions/kubernetes/artefacts";
import { RELEASES } from "../../components/distributions/kubernetes/releases";
import { obtain } from "../../provider/cache";
import { diagnose } from "../../provider/diagnose";
import { KUBEADM_ERRORS } from "../support/kubeadm-errors";
import { reachableTasks, type Task } from "./playbook-tasks";

const INSTALLER = process.env.OPENSHIFT_ANSIBLE_DIR as string;
const PLAYBOOKS = ["prerequisites.yml", "deploy_cluster.yml", "openshift-node/scaleup.yml"];

/** The tasks that fail only to report a wait that has run out, by their message. */
const REPORTS_A_WAIT =
  /^(Control plane pods didn't|API did not become|Console install failed|Catalog install failed)|was unable to (rollout|recover)|refer to the above methods/;
/** A node that has sent no request in all that time will not send one. */
const WAITS_IN_VAIN = /^Approve node certificates/;

const filledIn = (text: unknown) =>
  String(text)
    .replace(/\{\{.*?\}\}/gs, "value")
    .trim();

function titleOf({ role, fields }: Task) {
  const module = ["fail", "assert", "command"].find((name) => name in fields);
  return (role ? `${role} : ` : "") + filledIn(fields.name ?? module);
}

/** The failure as Ansible prints it, and as the summary does, which is all that many people paste. */
function printed(task: Task, result: Record<string, unknown>) {
  const title = titleOf(task);
  const summaryTitle = task.fields.name ? filledIn(task.fields.name) : title;
  const message = String(result.msg).replaceAll("\n", "\n               ");
  return {
    result: `TASK [${title}] ***\nfatal: [m]: FAILED! => ${JSON.stringify({ changed: false, ...result }, null, 4)}\n`,
    summary: `Failure summary:\n\n  1. Hosts:    m\n     Play:     A play\n     Task:     ${summaryTitle}\n     Message:  ${message}\n`,
  };
}

function resultOfCheck({ fields: { fail, assert: assertion } }: Task) {
  if (!assertion) return { msg: filledIn(fail.msg ?? fail.replace(/^msg=(["'])(.*)\1$/s, "$2")) };
  return { assertion: String(assertion.that), evaluated_to: false, msg: filledIn(assertion.msg ?? "Assertion failed") };
}

/** The tasks that get another verdict than `retry`, or whose message is not shown. */
function missed(task: Task, result: Record<string, unknown>, retry: boolean, shown = "") {
  return Object.entries(printed(task, result)).flatMap(([form, log]) => {
    const found = diagnose(log);
    const isRight = found.failed && found.retry === retry && found.message?.includes(shown) && found.remedy;
    return isRight
      ? []
      : `${task.file}: ${titleOf(task)} (${form}): ${found.cause}, retry ${found.retry}: ${found.message}`;
  });
}

function missedChecks(tasks: Task[]) {
  return tasks.flatMap((task) => {
    const result = resultOfCheck(task);
    return missed(
      task,
      result,
      REPORTS_A_WAIT.test(result.msg),
      result.msg.split("\n")[0].trim().slice(1, -1).slice(0, 100),
    );
  });
}

const isCheck = ({ fields, ignored }: Task) => ("fail" in fields || "assert" in fields) && !ignored;

describe("the diagnosis of openshift-ansible's own failures", () => {
  let tasks: Task[];
  before(
    () =>
      (tasks = reachableTasks(
        INSTALLER,
        PLAYBOOKS.map((name) => `playbooks/${name}`),
      )),
  );

  it("is right for each fail and assert task", () => {
    const checks = tasks.filter(isCheck);
    assert.ok(checks.length > 100, `${checks.length} tasks`);
    assert.deepEqual(missedChecks(checks), []);
  });

  it("retries each task that the installer repeats or waits in, unless its failure will last", () => {
    const repeated = tasks.filter(({ fields, ignored }) => (fields.until || fields.wait_for) && !ignored);
    assert.ok(repeated.length > 100, `${repeated.length} tasks`);
    const wrong = repeated.flatMap((task) => {
      const attempts = Number(task.fields.retries ?? 3) || 60;
      const refused = "The connection to the server m:8443 was refused - did you specify the right host or port?";
      const undefinedVariable =
        "The task includes an option with an undefined variable. The error was: 'a' is undefined";
      return [
        ...missed(task, { attempts, msg: "non-zero return code" }, !WAITS_IN_VAIN.test(task.fields.name)),
        ...missed(task, { attempts, msg: refused }, true, refused),
        ...missed(task, { msg: undefinedVariable }, false, undefinedVariable),
      ];
    });
    assert.deepEqual(wrong, []);
  });

  it("has a remedy of its own for each health check of the install", () => {
    const runs = tasks.filter(({ fields }) => fields.action === "openshift_health_check");
    const names = new Set<string>(runs.flatMap(({ fields }) => fields.args.checks));
    assert.ok(names.size >= 6, [...names].join());
    const remedyFor = (name: string) => {
      const checks = { [name]: { failed: true, msg: "Something new." } };
      return diagnose(printed(runs[0], { checks, msg: "One or more checks failed" }).result).remedy;
    };
    const remedies = [...names, "another_check"].map(remedyFor);
    assert.deepEqual(
      [...names].filter((_, index) => remedies.lastIndexOf(remedies[index]) !== index),
      [],
    );
  });
});

describe("the diagnosis of kubeadm's preflight errors", () => {
  for (const [version, release] of Object.entries(RELEASES)) {
    it(`has a tested message for each check in kubeadm ${version}`, async () => {
      const kubeadm = readFileSync(join(await obtain(programs(release), console.error), "bin/kubeadm"), "latin1");
      // A Go program holds the names of its methods.
      const checks = new Set(
        [...kubeadm.matchAll(/app\/preflight\.\(?\*?(\w+Check)\)?\.Name/g)].map(([, name]) => name),
      );
      assert.ok(checks.size >= 20, [...checks].join());
      assert.deepEqual(
        [...checks].filter((name) => !(name in KUBEADM_ERRORS)),
        [],
      );
    });
  }
});

describe("the diagnosis of KubeSphere's prechecks", () => {
  it("is right for each, and names a cause", function () {
    const checkout = process.env.KS_INSTALLER_DIR;
    if (!checkout) {
      this.runnable().title += " (skipped: KS_INSTALLER_DIR does not name a checkout of ks-installer v2.1.1)";
      this.skip();
    }
    const checks = reachableTasks(checkout, ["playbooks/preinstall.yaml", "playbooks/common.yaml"]).filter(
      (task) => isCheck(task) && task.role !== "download",
    );
    assert.ok(checks.length >= 4, `${checks.length} tasks`);
    assert.deepEqual(missedChecks(checks), []);
    const unnamed = checks.filter((task) => diagnose(printed(task, resultOfCheck(task)).result).cause === "unknown");
    assert.deepEqual(unnamed.map(titleOf), []);
  });
});
