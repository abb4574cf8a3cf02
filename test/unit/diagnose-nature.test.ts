import assert from "node:assert/strict";
import { rememberSecrets } from "../../common/redact";
import { diagnose, Diagnoser } from "../../provider/diagnose";
import { AnsibleLog } from "../../provider/diagnose/ansible-log";
import { describeDiagnosis } from "../../provider/diagnose/describe";
import { CALLBACKS, fatal, quiet, recap, task } from "../support/ansible-output";
import { KUBEADM_ERRORS } from "../support/kubeadm-errors";

const failedWith = (result: object, title = "Do it") => task(title, `fatal: [m]: FAILED! => ${JSON.stringify(result)}`);
const messageOf = (log: string) => diagnose(log).message;

describe("a failure that no rule knows", () => {
  it("has its host and message shown, in every output format", () => {
    for (const [form, print] of Object.entries(CALLBACKS)) {
      if (form === "alone") continue;
      const found = diagnose(print("The widget is sideways."));
      const { cause, failed, host, message, evidence } = found;
      assert.deepEqual(
        [cause, failed, host, message, evidence],
        ["unknown", true, "m", "The widget is sideways.", [message]],
        form,
      );
      assert.match(describeDiagnosis(found), /Host: +m\n +Message: The widget is sideways\.\n/, form);
    }
  });

  it("differs from no failure", () => {
    assert.deepEqual(
      [diagnose(failedWith({ msg: "odd" })).failed, diagnose(failedWith({ msg: "odd" })).task],
      [true, "Do it"],
    );
    for (const log of ["", "all is well", quiet, quiet + recap(0)]) assert.equal(diagnose(log).failed, false, log);
    assert.deepEqual([diagnose(recap(1, "n")).failed, diagnose(recap(1, "n")).host], [true, "n"]);
  });

  it("is dug out of the field that holds it", () => {
    const curl = "  % Total    % Received\n\r  0     0    0 --:--:-- --:--:--     0curl: (22) It is sideways";
    const traceback = 'Traceback (most recent call last):\n  File "a.py", line 1, in b\n    c()\nOddError: sideways\n';
    const cases: [object, string][] = [
      [{ msg: "non-zero return code", stderr: curl, stdout: "working" }, "curl: (22) It is sideways"],
      [{ msg: "non-zero return code", stderr: "", stdout: "It is sideways" }, "It is sideways"],
      [{ msg: { cmd: "oc get", results: [{}], stderr: "It is sideways\n" } }, "It is sideways"],
      [
        { module_stderr: `debug1: a\r\n${traceback}`, msg: "MODULE FAILURE" },
        "Traceback (most recent call last):\nOddError: sideways",
      ],
      [{ assertion: "a == b", msg: "Assertion failed" }, "This is not true: a == b"],
      [{ msg: "", results: ["It is sideways"] }, "It is sideways"],
      [
        { cmd: ["/bin/tool", "-p", "hunter2"], msg: "non-zero return code", rc: 3 },
        "The command (tool …) ended with status 3.",
      ],
    ];
    for (const [result, message] of cases) {
      assert.equal(messageOf(failedWith(result)), message);
      assert.equal(messageOf(`fatal: [m]: FAILED! => ${JSON.stringify(result, null, 4)}`), message);
    }
  });

  it("is found in a result that is cut off, wrapped, headless or very long", () => {
    const line = fatal("first\nIt is sideways");
    assert.equal(messageOf(line.slice(0, -4)), "first\nIt is sidewa");
    assert.equal(messageOf(line.replace("side", "si\nde")), "first\nIt is sideways");
    assert.equal(messageOf(line.replace("fatal: [m]: ", "")), "first\nIt is sideways");
    assert.equal(messageOf(line.replace("[m]", "[<my host>]")), "first\nIt is sideways");
    assert.equal(messageOf(failedWith({ facts: "x ".repeat(500_000), msg: "It is sideways" })), "It is sideways");
    const stderr = Array.from({ length: 200 }, (_, step) => (step === 90 ? "error: sideways" : `step ${step}`)).join(
      "\n",
    );
    assert.equal(messageOf(failedWith({ stderr })), "step 0\nerror: sideways\nstep 196\nstep 197\nstep 198\nstep 199");
  });

  it("leaves out what the calling script prints after the summary", () => {
    const { cause, message } = diagnose(
      `${CALLBACKS.summary("It is sideways")}\n./install.sh: line 9: oc: command not found`,
    );
    assert.deepEqual([cause, message], ["unknown", "It is sideways"]);
  });

  it("is a pod that is stuck, and not the question about it", () => {
    const pod = "web-1   0/1   Pending   0   1h";
    assert.equal(messageOf(`Getting an error on a fresh machine\n$ kubectl get pods\n${pod}\nWhy does it fail?`), pod);
  });

  it("is what a post quotes, and not what it says around that", () => {
    const post = (line: string) =>
      `The job has been failing for days.\n\`\`\`\nfailed=0\n${line}\n\`\`\`\nIt must not fail.`;
    const refused = "The connection to the server localhost:8080 was refused - did you specify the right host or port?";
    for (const line of ["the widget has failed", refused]) assert.equal(messageOf(post(line)), line);
    assert.match(new Diagnoser("files").write(refused).diagnosis().remedy, /KUBECONFIG/);
  });

  it("is found after the result, where Ansible 1 prints it", () => {
    assert.equal(
      messageOf('failed: [m] => {"failed": true}\nmsg: It is sideways\n\nFATAL: all hosts have failed'),
      "It is sideways",
    );
  });

  it("is the gravest error of a program other than Ansible", () => {
    const log = "I tried it twice and it failed\nfetch failed, retrying\nerror: it is sideways:\n  to the left\nbye\n";
    assert.equal(messageOf(log), "error: it is sideways:\nto the left");
    assert.equal(messageOf(`${log}ERROR! it is upside down`), "ERROR! it is upside down");
  });

  it("is found in output that Vagrant has prefixed, a cloud has escaped, or a paste has cut in the recap", () => {
    const summary = CALLBACKS.summary("It is sideways");
    const escaped = JSON.stringify({ message: `Enable failed:\n${summary}\n\n` });
    const padded = summary.replace(/^.*$/gm, (line) => `    default: ${line}`.padEnd(120));
    for (const log of [
      padded,
      escaped,
      JSON.stringify(escaped),
      `n : ok=9 changed=1 unreachable=0 failed=0\n\n${summary}`,
    ]) {
      const { task, host, message } = diagnose(log);
      assert.deepEqual([task, host, message], ["T", "m", "It is sideways"], log);
    }
  });

  it("is read by up too, in a result of many megabytes", () => {
    const log = new AnsibleLog([]);
    const lines = failedWith({ msg: "It is sideways", stdout: "a\n".repeat(3e6) }) + recap(1);
    for (const line of lines.split("\n")) log.read(line);
    assert.equal(log.failures()[0].message, "It is sideways");
  });

  it("has no secret from a title, a warning, or the lines beside its message", () => {
    rememberSecrets(["sword\\tfish"]);
    const logs = [
      task("Log in to https://me:hunter2@example.test", fatal("Warning: https://me:hunter2@example.test")),
      `${CALLBACKS.debug("odd")}\n\n[OSEv3:vars]\nlogin=hunter2`,
      `${CALLBACKS.yaml("odd")}\n  login: hunter2`,
      fatal("docker login -u me -p hunter2 and abcdef.hunter2hunter2ab and ansible_ssh_pass=hunter2"),
      fatal("It is sword\\tfish"),
    ];
    for (const log of logs) assert.doesNotMatch(JSON.stringify(diagnose(log)), /hunter2|sword/);
  });

  it("has no secret in its message", () => {
    const said = "error: it is sideways at https://me:hunter2@example.test with password=hunter2";
    for (const print of Object.values(CALLBACKS)) {
      const found = JSON.stringify(diagnose(print(said)));
      assert.deepEqual([/sideways/.test(found), /hunter2/.test(found)], [true, false], found);
    }
  });
});

describe("whether to retry", () => {
  const undefinedVariable = "The task includes an option with an undefined variable. The error was: 'a' is undefined";
  const lasting = {
    "an assertion, whatever its words": failedWith({ assertion: "a", msg: "ssh: connection refused, timed out" }),
    "a fail task, whatever its words": failedWith({ msg: "The timeout is too short, try again later" }, "role : fail"),
    "a sanity check": failedWith({ msg: "Three is the number" }, "role : Validate the count"),
    "an undefined variable in a wait": failedWith({ msg: undefinedVariable }, "Wait for the router"),
    "a missing program in a wait": failedWith({ attempts: 60, stderr: "sh: oc: command not found" }, "Wait for APIs"),
    "a missing file": failedWith({ stderr: "cat: /etc/a: No such file or directory" }),
    "a refused permission": failedWith({ module_stderr: "sudo: a password is required\n", msg: "MODULE FAILURE" }),
    "a crash": failedWith({ module_stderr: "KeyError: 'a'", msg: "MODULE FAILURE", rc: 1 }),
    "a crash whose log is cut off": task(
      "Copy",
      "An exception occurred during task execution. The full traceback is:",
      "Traceback",
    ),
    "a download that is not the right one": failedWith({ attempts: 4, msg: "The checksum for a.tgz did not match" }),
    "a playbook that does not parse": "ERROR! Odd YAML in a.yml",
    "a service that ends": failedWith({ msg: "Job for a.service failed because the control process exited" }),
  };
  const passing = {
    "a wait by its title": failedWith({ stderr: "cat: /etc/a: No such file or directory" }, "Wait for the thing"),
    "a wait by its attempts": failedWith({ attempts: 30, stderr: "Error from server (Forbidden): not yet" }),
    "a wait whose condition gets no answer": failedWith(
      { msg: "'dict object' has no attribute 'items'" },
      "Wait for it",
    ),
    "a timeout": failedWith({ msg: "Timeout (12s) waiting for privilege escalation prompt" }),
    "a refused connection": failedWith({ stderr: "Failed connect to a:443; Connection refused" }, "Check the thing"),
    "a module that was killed": failedWith({ msg: "MODULE FAILURE", rc: -13 }),
    "a service that is slow to start": failedWith({ msg: "Job for a.service failed because a timeout was exceeded" }),
    "a fail task that reports a wait":
      task("role : Look", fatal("timed out"), "...ignoring") +
      task("role : debug", "ok: [m]") +
      task("role : fail", fatal("No.")),
    "an API that is still starting": failedWith({ stderr: 'pods "a" is forbidden: not yet ready to handle request' }),
    "an object that a timed-out request has made": failedWith({
      stderr: "Error from server (AlreadyExists): a already exists",
    }),
    "a module whose connection broke": failedWith({
      module_stderr: "Shared connection to m closed.",
      msg: "MODULE FAILURE",
      rc: 1,
    }),
    "a busy message bus": failedWith({ msg: "Unable to restart service a: no reply (timeout by message bus)" }),
    "a busy Tiller":
      task("check helm status", fatal("Error: transport is closing"), "...ignoring") +
      failedWith({ assertion: "a", msg: "Helm is not available" }),
    "a lab's own token that is not signed yet": failedWith({
      stderr: "kubeadm join failed. All its output is in a.log on this node.\ncould not find a JWS signature",
    }),
    "a message that does not tell": failedWith({ msg: "odd" }),
  };
  for (const [retry, cases] of [
    [false, lasting],
    [true, passing],
  ] as const) {
    for (const [name, log] of Object.entries(cases)) {
      it(`is ${retry ? "yes" : "no"} for ${name}`, () => assert.equal(diagnose(log).retry, retry));
    }
  }

  it("is no for any other plain error of an install by hand, and yes for one of a lab", () => {
    const byHand = (log: string) => new Diagnoser("files").write(log).diagnosis().retry;
    for (const log of [failedWith({ msg: "Could not turn the widget." }), "web-1   0/1   CrashLoopBackOff   9   1h"]) {
      assert.deepEqual(
        [byHand(log), byHand(`=== playbooks a.yml\n${failedWith({ msg: log })}`), diagnose(log).retry],
        [false, true, true],
      );
    }
    for (const log of [failedWith({ msg: "odd" }), "web-1   0/1   ContainerCreating   0   1m"])
      assert.equal(byHand(log), true);
  });

  it("does not let a journal explain an undefined variable or an assertion", () => {
    const journal = "lookup a.example.test on 192.0.2.1:53: no such host";
    assert.equal(diagnose(failedWith({ msg: undefinedVariable }), journal).cause, "variable-undefined");
    assert.equal(diagnose(failedWith({ assertion: "a" }), journal).cause, "unknown");
    assert.equal(diagnose(failedWith({ msg: "odd" }), journal).cause, "dns-broken");
  });

  it("is right for each of kubeadm's preflight errors, alone and in a task", () => {
    for (const [line, cause, retry = false] of Object.values(KUBEADM_ERRORS).flat()) {
      const stderr = `\t[WARNING FileExisting-tc]: tc not found in system path\nerror execution phase preflight: [preflight] Some fatal errors occurred:\n\t${line}\n`;
      for (const log of [stderr, failedWith({ msg: "non-zero return code", rc: 1, stderr })]) {
        const found = diagnose(log);
        assert.deepEqual([found.cause, found.retry, found.message?.includes(line)], [cause, retry, true], log);
      }
    }
  });
});
