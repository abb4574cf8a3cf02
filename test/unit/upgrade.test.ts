import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { lostWithLabs } from "../../cli/losses";
import { readState } from "../../cli/state";
import type { Inputs } from "../../common/resources";
import { ofType } from "../../common/resources";
import { asInput } from "../../common/shell";
import { parseRecord } from "../../provider/snapshots/records";
import { reveal } from "../../provider/wire";
import { offlineProvider, refusalsOf, register } from "../support/mocks";

describe("a lab that version 0.1.0 has built", () => {
  const state = readState(readFileSync("test/fixtures/released/sandbox-state.json", "utf8"));

  it("has its base image told from its nodes' disks", () => {
    const named = (type: "BaseImage" | "Volume" | "PreparedImage") =>
      ofType(type, state.resources).map(({ name }) => name);
    assert.deepEqual(
      [named("BaseImage"), named("PreparedImage"), named("Volume").sort()],
      [["lab-image"], ["lab-layer"], ["lab-master01-disk", "lab-node01-disk"]],
    );
  });

  it("has a record, and names the data that a destroy loses", () => {
    assert.deepEqual(
      state.labs[0].cluster?.members.map(({ node }) => node),
      ["master01", "node01"],
    );
    assert.deepEqual(lostWithLabs(state).sort(), [
      "every snapshot is lost",
      "master01 loses its disk",
      "node01 loses its disk",
      "the NFS volumes lose all their files, the released volumes too",
      "the cluster is lost",
    ]);
    const holders = state.resources.filter(({ inputs }) => inputs.holds);
    assert.deepEqual(
      holders.map(({ inputs }) => inputs.lab),
      ["lab", "lab", "lab"],
    );
  });

  it("runs no script again on a remote hypervisor, where they were Commands", async () => {
    const { found } = await register({ libvirtUri: "qemu+ssh://big/system" });
    for (const name of ["lab-node01-hosts", "lab-node01-prepare", "lab-kubeconfig"]) {
      const { inputs, options } = found.get(name) ?? assert.fail(name);
      const { script, subject, targets } = reveal(inputs) as Inputs["Script"];
      const stored = { connection: targets[0].connection, stdin: asInput(script), triggers: [subject], stdout: "" };
      const changes = async (olds: object) =>
        (await offlineProvider.diff?.("", `urn:pulumi:dev::okd-lab::okd-lab:index:Script::${name}`, olds, inputs))
          ?.changes;
      assert.deepEqual(options.aliases, [{ type: "okd-lab:index:Command" }]);
      assert.equal(await changes(stored), false, name);
      assert.equal(await changes({ ...stored, stdin: asInput("true") }), name !== "lab-kubeconfig", name);
    }
  });

  it("keeps Kubernetes 1.17, whose version stood in its service range too", async () => {
    const installOf = async (kubernetesVersion: string) =>
      (await register({ distribution: "kubernetes", kubernetesVersion })).found.get("lab-install")?.inputs ?? {};
    const settled = {
      kubernetesVersion: "1.17",
      "install.variables.service_range": "10.96.0.0/12 on kubernetesVersion 1.17",
    };
    const stored = { ...(await installOf("1.17")), fixedSettings: undefined, settled };
    assert.equal(await refusalsOf("Playbook", stored, await installOf("1.17")), "");
    assert.match(await refusalsOf("Playbook", stored, await installOf("1.34")), /^kubernetesVersion would change .*$/);
  });
});

describe("a snapshot's record", () => {
  const text = readFileSync("test/fixtures/released/snapshot-1.json", "utf8");

  it("of format 1 opens whole", () => assert.deepEqual(parseRecord(text, "a.json"), JSON.parse(text)));
  it("that was cut off is none", () => assert.equal(parseRecord(text.slice(0, 90), "a.json"), undefined));
  it("of a later format stops the command, which would otherwise sweep it away", () =>
    assert.throws(() => parseRecord(text.replace('"format": 1', '"format": 2'), "a.json"), /format 2.*Upgrade/));
});
