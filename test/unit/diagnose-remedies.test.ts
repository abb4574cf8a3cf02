import assert from "node:assert/strict";
import { diagnose, Diagnoser } from "../../provider/diagnose";
import { CAUSES } from "../../provider/diagnose/causes";
import { NATURES } from "../../provider/diagnose/nature";
import { conditionsOf } from "../../provider/diagnose/remedy";
import { CALLBACKS, fatal, task } from "../support/ansible-output";

const REMEDIES = [...Object.values(CAUSES), ...NATURES].map(({ remedy }) => remedy.map(conditionsOf));
const STEPS = REMEDIES.flat();
const DESTROYS = /lab rebuild|kubeadm reset|--purge|helm uninstall|blank disk|installed again|\brm -/;
const forFile = (log: string) => new Diagnoser("files").write(log).diagnosis().remedy;

describe("a remedy", () => {
  it("has a step for every reader", () => {
    for (const steps of REMEDIES) {
      assert.ok(
        steps.some(({ distribution, needsLab, seen }) => !distribution && !needsLab && !seen),
        steps[0].text,
      );
    }
  });

  it("says so where a step loses data, and has something else to try first", () => {
    const losing = STEPS.filter(({ text }) => DESTROYS.test(text));
    assert.ok(losing.length >= 5);
    for (const { text } of losing) assert.match(text, /loses/);
    for (const steps of REMEDIES) {
      const [firstSentence] = steps
        .map(({ text }) => text)
        .join(" ")
        .split(". ");
      assert.doesNotMatch(firstSentence, DESTROYS);
    }
  });

  it("speaks of config keys and of a lab's commands only to those who have a lab", () => {
    const ours =
      /`(lab (?!diagnose)|(machine|nodes|sources|install|proxy|network|addons)\.|extraImages|allowUndersized|storagePath)/;
    assert.deepEqual(
      STEPS.filter(({ text, needsLab }) => ours.test(text) && !needsLab),
      [],
    );
    assert.doesNotMatch(forFile(fatal("No space left on device")), /machine\.disk/);
    assert.match(diagnose(fatal("No space left on device")).remedy, /machine\.disk/);
  });

  it("names a distribution's own programs only for that distribution, or where the message has named them", () => {
    const okdOnly = /master-logs|origin-node|openshift|oreg_|etcd_ip|install\.components|sources\.(rpms|installer)/;
    assert.deepEqual(
      STEPS.filter(({ text, distribution, seen }) => okdOnly.test(text) && distribution !== "okd" && !seen),
      [],
    );
    const slow = task("Wait for the API server", fatal("timed out"));
    assert.match(diagnose(slow, "=== m: journal of origin-node").remedy, /master-logs/);
    assert.match(diagnose(slow, "=== m: journal of kubelet\nm.openshift-lab.test").remedy, /journalctl -u kubelet/);
    for (const evidence of ["", "kubeadm init", "=== m: journal of kubelet\nm.openshift-lab.test"]) {
      assert.doesNotMatch(diagnose(slow, evidence).remedy, /master-logs/);
    }
  });

  it("renews an expired certificate, and rebuilds nothing", () => {
    for (const end of ["", ": current time 2026-01-15T18:00:00Z is after 2025-01-15T18:00:00Z"]) {
      const { remedy } = diagnose(`kubeadm: x509: certificate has expired or is not yet valid${end}`);
      assert.match(remedy, /kubeadm certs renew all/);
      assert.doesNotMatch(remedy, DESTROYS);
    }
  });

  it("does not renew a cluster's certificates for a mirror's", () => {
    const log = task("openshift_node : Install", fatal("curl#60 - Peer's Certificate has expired."));
    assert.deepEqual([/ca-certificates/.test(forFile(log)), /redeploy/.test(forFile(log))], [true, false]);
  });

  it("takes no other script's headings for a lab's", () => {
    assert.doesNotMatch(forFile(`=== Step: install\n${fatal("No space left on device")}`), /machine\.disk/);
  });

  it("covers each check that has failed, and no other", () => {
    const memory = 'check "memory_availability":\nAvailable memory (3.7 GiB) is too far below recommended value';
    const storage = 'check "docker_storage":\nUse of loopback devices with the Docker devicemapper storage driver';
    const remedyFor = (...checks: string[]) =>
      forFile(
        `${CALLBACKS.summary("One or more checks failed")}\n${`Details:  ${checks.join("\n\n")}`.replace(/^/gm, "     ")}`,
      );
    assert.doesNotMatch(remedyFor(memory), /Docker|disk/);
    assert.doesNotMatch(remedyFor(storage), /memory/);
    assert.match(remedyFor(memory, storage), /overlay2 on XFS[^]*For memory/);
    const preflight =
      "[ERROR Swap]: running with swap on is not supported\n[ERROR FileExisting-socat]: socat not found in system path";
    assert.match(forFile(preflight), /swapoff[^]*Install the program/);
  });
});
