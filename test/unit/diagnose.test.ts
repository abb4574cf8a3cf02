import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { parse } from "yaml";
import { diagnose, Diagnoser, type Diagnosis, hopeless } from "../../provider/diagnose";
import { CAUSE_IDS, CAUSES } from "../../provider/diagnose/causes";
import { describeDiagnosis } from "../../provider/diagnose/describe";
import { attempt, CALLBACKS, eachLine, fatal, quiet, recap, task } from "../support/ansible-output";

const ROOT = "test/fixtures/failures";
const read = (path: string) => readFileSync(`${ROOT}/${path}`, "utf8");
const verdict = ({ cause, retry, phase, host }: Diagnosis) => ({ cause, retry, phase, host });
const CASES = readdirSync(ROOT)
  .filter((name) => !name.includes("."))
  .map((name) => ({
    name,
    logs: readdirSync(`${ROOT}/${name}`).flatMap((file) => (file.endsWith(".log") ? read(`${name}/${file}`) : [])),
    expected: verdict(JSON.parse(read(`${name}/expected.json`))),
  }));
const SLOW_START = read("slow-start.log");

const CONTROL_PLANE = task("Report control plane errors", fatal("Control plane pods didn't come up")) + recap(1);

/** What a good install prints, with all that could mislead. */
const HEALTHY = [
  "PLAY [Configure nodes] ****\n\n [WARNING]: Could not resolve host: old.example.test\n\n",
  task("Install packages", "FAILED - RETRYING: Install packages (3 retries left).", "changed: [m]"),
  task("Probe", fatal("ImportError: No module named docker"), "...ignoring"),
  task("Try a mirror", fatal("No package matching 'atomic' found", "rescued")),
  task("Use another", 'changed: [rescued] => {"stderr": "Could not resolve host: mirrorlist.centos.org"}'),
  task(
    "Gather",
    "ok: [m] => {",
    '    "facts": {',
    '        "a": 1',
    "    },",
    '    "b": "No space left on device"',
    "}",
  ),
  task("Gather", "ok: [m] => changed=false", "  stdout: Cannot allocate memory"),
  task("etcd : Copy a file", "ok: [m]", "ok: [rescued]", "skipping: [n]").repeat(30),
].join("");
const LONG = HEALTHY.repeat(Math.ceil(20_000 / HEALTHY.split("\n").length));

const FORMS: Record<string, (log: string) => string> = {
  "as they are": (log) => log,
  "with CRLF": (log) => log.replace(/\r?\n/g, "\r\n"),
  "with CR alone": (log) => log.replace(/\r?\n/g, "\r"),
  "with a byte-order mark": (log) => `\ufeff${log}`,
  coloured: (log) => log.replace(/^.+/gm, "\x1b[0;31m$&\x1b[0m"),
  "with the escape characters lost": (log) => log.replaceAll("\x1b", ""),
  "with CI's timestamps": eachLine("2026-01-15T18:00:00.1234567Z "),
  "with Jenkins's timestamps": eachLine("[18:00:00] "),
  "under Terraform": eachLine("null_resource.install (local-exec): "),
  quoted: eachLine("> "),
  indented: eachLine("    "),
  "without indentation": (log) => log.replace(/^[ \t]+/gm, ""),
  "with a blog's dashes": (log) => log.replaceAll(" - ", " – "),
  "as HTML": (log) => log.replaceAll(">", "&gt;").replaceAll('"', "&quot;").replaceAll("'", "&#39;"),
  "in a post with wrong guesses": (log) =>
    "I disabled SELinux, so SELinux is disabled on this host. Is it out of memory?\n" +
    `\`\`\`\n${log}\n\`\`\`\nMaybe no space left on device? Last week I had "Cannot allocate memory". Thanks`,
};

describe("diagnosis", () => {
  for (const [form, change] of Object.entries(FORMS)) {
    it(`gets every case right ${form}`, () => {
      assert.equal(CASES.length, 47);
      for (const { name, logs, expected } of CASES)
        assert.deepEqual(verdict(diagnose(...logs.map(change))), expected, name);
    });
  }

  it("finds them after 20,000 healthy lines, and with the files in any order or joined", () => {
    for (const { name, logs, expected } of CASES) {
      const [install, ...rest] = logs;
      for (const texts of [
        [LONG + install, ...rest],
        [quiet + install + quiet, ...rest],
        logs.toReversed(),
        [logs.join("")],
        [logs.toReversed().join("")],
      ])
        assert.deepEqual(verdict(diagnose(...texts)), expected, name);
    }
  });

  it("gives the same answer however the stream is cut into pieces", () => {
    fc.assert(
      fc.property(fc.constantFrom(...CASES), fc.integer({ min: 1, max: 200 }), ({ logs: [log = ""] }, size) => {
        const reader = new Diagnoser();
        for (let at = 0; at < log.length; at += size) reader.write(log.slice(at, at + size));
        assert.deepEqual(reader.diagnosis(), diagnose(log));
      }),
    );
  });

  for (const [cause, messages] of Object.entries<string[]>(parse(read("wordings.yml")))) {
    it(`knows other wordings of ${cause}`, () => {
      for (const message of messages)
        for (const [name, print] of Object.entries(CALLBACKS))
          assert.equal(diagnose(print(message)).cause, cause, `${name}: ${message}`);
    });
  }

  it("has signs for every cause, in lower case and without a loop of causes", () => {
    const follow = (id: keyof typeof CAUSES, path: string[]) => {
      assert.ok(!path.includes(id), path.join());
      for (const next of CAUSES[id].causedBy ?? []) follow(next, [...path, id]);
    };
    for (const id of CAUSE_IDS) {
      const { signs, proofs = [], hints = [], cures = [] } = CAUSES[id];
      assert.ok(signs.length, id);
      for (const [phrases] of [...signs, ...proofs, ...hints, ...cures]) assert.equal(phrases, phrases.toLowerCase());
      follow(id, []);
    }
  });

  it("finds nothing in a successful, an unfinished or an empty log", () => {
    const kubeadm = "Get https://r/v2/: i/o timeout\nYour Kubernetes control-plane has initialized successfully!";
    const summary = "Failure summary:\n\n  1. Hosts: rescued\n  Play: P\n  Task: T\n  Message: No package matching";
    for (const log of [LONG + recap(0) + summary, LONG, CONTROL_PLANE + quiet + recap(0), kubeadm, ""])
      assert.deepEqual(verdict(diagnose(log)), { cause: "unknown", retry: true, phase: null, host: null });
  });

  it("does not blame an ignored error, or a start's usual noise, for a failure that it does not know", () => {
    const log =
      task("Probe", fatal("No module named a"), "...ignoring") + task("Copy", fatal("odd", "n")) + recap(1, "n");
    assert.deepEqual(verdict(diagnose(log, SLOW_START)), { cause: "unknown", retry: true, phase: null, host: "n" });
  });

  it("reads diagnostics that a rescue block prints", () => {
    const events = task("Show events", 'ok: [m] => {"msg": "manifest unknown"}');
    for (const end of ["", task("fail", fatal("See above"))])
      assert.equal(diagnose(task("Wait for the router", fatal("")) + events + end + recap(1)).cause, "image-not-found");
  });

  it("names the wait in which a log is cut off, once it has run out", () => {
    const retry = (left: number) => `FAILED - RETRYING: Wait for control plane pods to appear (${left} retries left).`;
    assert.equal(diagnose(retry(1)).cause, "control-plane-not-ready");
    assert.equal(diagnose(retry(59)).cause, "unknown");
  });

  it("forgets a missing network plugin once that node is ready", () => {
    const log = task("Verify that the console is running", fatal("")) + recap(1);
    const ready = "Recording NodeReady event message for node a\n";
    const journal = "=== a: journal\ncni config uninitialized\n";
    assert.equal(diagnose(log, journal + ready).cause, "component-not-ready");
    assert.equal(diagnose(log, `${journal}=== b: journal\n${ready}`).cause, "sdn-not-ready");
  });

  it("retries the approval of certificates when the API was away, and not when a node sent no request", () => {
    const title = "Approve node certificates when bootstrapping";
    const refused = "The connection to the server m:8443 was refused - did you specify the right host or port?";
    const summary = (message: string) =>
      `Failure summary:\n\n  1. Hosts:    m\n     Play:     P\n     Task:     ${title}\n     Message:  ${message}\n`;
    const forms = (message: string) => [
      task(title, fatal(message)) + recap(1),
      task(title, fatal(message)) + recap(1) + summary(message),
      summary(message),
    ];
    for (const log of forms(refused)) {
      const { cause, retry } = diagnose(log, SLOW_START);
      assert.deepEqual([cause, retry], ["control-plane-not-ready", true], log);
    }
    for (const log of forms("Unable to connect to the server: EOF")) assert.equal(diagnose(log).retry, true, log);
    for (const log of forms("Could not find csr for nodes: n")) {
      const { cause, retry } = diagnose(log, `=== m: journal\n${refused}\n`);
      assert.deepEqual([cause, retry], ["node-csr-missing", false], log);
    }
  });

  it("finds the cause anywhere in a very long line", () => {
    for (const before of [0, 65_480, 65_500, 300_000]) {
      const { cause, evidence } = diagnose(fatal(`${"x".repeat(before)} No space left on device ${"y ".repeat(1e5)}`));
      assert.equal(cause, "disk-full");
      assert.ok(evidence.every((line) => line.length < 500));
    }
  });

  it("hides passwords in its evidence", () => {
    const line = "Cannot connect to proxy http://me:s3c@r3t@proxy:3128";
    for (const log of [fatal(line), `FAILED [proxy-failed] host: ${line}`])
      assert.match(describeDiagnosis(diagnose(log)), /Proof: .*http:\/\/\[secret\]@proxy:3128\n/);
  });
});

describe("diagnosis of a lab's own logs", () => {
  const full = attempt(task("Copy", fatal("No space left on device")) + recap(1), 2);

  it("reads the last attempt only", () => {
    assert.equal(diagnose(full + attempt(CONTROL_PLANE, 2)).cause, "control-plane-not-ready");
    assert.equal(diagnose(full + attempt(quiet, 0), "Cannot allocate memory").cause, "unknown");
  });

  it("takes preflight's word", () => {
    for (const id of CAUSE_IDS) assert.equal(diagnose(`FAILED [${id}] node01: Could not resolve host`).cause, id);
  });

  it("still retries a slow master that has no internet, and a run that was cut off", () => {
    const pull = task("Check status of etcd image pre-pull", fatal("lookup quay.io: no such host"), "...ignoring");
    assert.equal(diagnose(attempt(pull + CONTROL_PLANE, 2), SLOW_START).cause, "control-plane-not-ready");
    assert.equal(diagnose(attempt(quiet, 137), SLOW_START).cause, "unknown");
  });

  it("gives up waiting only on proof", () => {
    const lines = SLOW_START.split("\n");
    for (const evidence of [SLOW_START, ...lines]) assert.equal(hopeless(evidence), undefined, evidence);
    for (const [cause, line] of Object.entries({
      "disk-full": "etcdmain: open /var/lib/etcd/member/wal/0.tmp: no space left on device",
      "out-of-memory": "[ 812.1] Out of memory: Kill process 9 (openshift) score 500 or sacrifice child",
      "etcd-address-mismatch": "F0115 start_api.go:68] dial tcp 127.0.0.1:2379: connect: connection refused",
      "networkmanager-not-managing": "open /etc/origin/node/resolv.conf: no such file or directory",
      "image-not-found": 'failed pulling image "quay.io/openshift/origin-pod:v9": manifest unknown',
    })) {
      assert.equal(hopeless(SLOW_START + line)?.cause, cause);
    }
    for (const id of CAUSE_IDS) assert.ok(!(CAUSES[id].proofs && CAUSES[id].retry), id);
  });
});
