import assert from "node:assert/strict";
import { Project, stepLine } from "../support/project";
import { layRecordedState, RELEASE, RELEASED_CONFIG, useKnownPassphrase } from "../support/released";
import { officialPulumi } from "../support/toolchain";

/**
 * The resources that run again in an upgrade. None of them restarts a VM or runs a playbook. The state is the built
 * plugin's, so the official one also runs the admin's step again, and the login follows that.
 */
const MAY_RUN_AGAIN = officialPulumi
  ? /^update (Preflight|Upload|Command|ControlPlane|Script|Proof|Login) /
  : /^update (Preflight|Upload|Command|ControlPlane|Script|Proof) /;

/** The steps that version 0.1.0 lacks, and the binding, which moves to our provider. */
const NEW = /^(create (Power|Health|ObjectClaim)|update AdminBinding) /;

describe(`the recorded state of a lab that ${RELEASE} has built`, () => {
  it("keeps every VM, disk and playbook in a preview with today's code", async () => {
    const project = new Project("sandbox");
    useKnownPassphrase(project);
    layRecordedState(project);
    project.configure(RELEASED_CONFIG);

    const { steps } = JSON.parse(await project.lab("preview", "--json", "--show-sames"));
    const lines: string[] = steps.map(stepLine);
    for (const kept of [
      "Domain lab-master01",
      "Volume lab-node01-disk",
      "BaseImage lab-image",
      "PreparedImage lab-prepared-image",
      "Playbook lab-install",
    ]) {
      assert.ok(lines.includes(`same ${kept}`), lines.join("\n"));
    }
    assert.deepEqual(
      lines.filter((line) => !line.startsWith("same ") && !MAY_RUN_AGAIN.test(line) && !NEW.test(line)),
      [],
    );
  });
});
