import type { Blueprint } from "../../distributions";
import { builtPluginsRefusal } from "../../distributions/built-plugins";
import { needsOf } from "../../distributions/needs";
import { obtain } from "../../host/artefacts";
import { obtainImages } from "../../host/artefacts/images";
import { forgetFailures } from "../../host/artefacts/unreachable";
import { LAB } from "../../plan/command";
import { digest } from "../../plan/digest";
import { LabError } from "../../plan/errors";
import { ensureToolchain } from "../../toolchain";
import { installPlugins, warnOfPluginsOnPath } from "../../toolchain/official";
import { readWithProxy } from "../config";
import { installPrograms } from "../hypervisor";
import { type Invocation, say, warn } from "../invocation";

export async function fillCache(blueprint: Blueprint): Promise<void> {
  const { artefacts, images } = needsOf(blueprint, "");
  await forgetFailures();
  await installPrograms(blueprint);
  const guestImage = digest(blueprint.distribution.guestImage(blueprint.plan));
  for (const artefact of artefacts) await obtain(artefact, say, [digest(artefact) === guestImage ? "disk" : "archive"]);
  await obtainImages(images, say, warn);
}

/** The Pulumi that `up` will choose for this lab, with both of its plugins. */
async function setUpPulumi(blueprint: Blueprint): Promise<void> {
  const { origin } = await ensureToolchain(say, blueprint.distribution.needsOfficialPulumi);
  // Every other command leaves a Pulumi of the user's own to fetch its plugins.
  if (origin === "user") await installPlugins(say);
  warnOfPluginsOnPath(say);
  const refusal = origin === "built" && builtPluginsRefusal(blueprint);
  if (refusal) throw new LabError(refusal);
}

export default async function setup(invocation: Invocation): Promise<void> {
  const blueprint = await readWithProxy(invocation);
  await fillCache(blueprint);
  await setUpPulumi(blueprint);
  say(`All is there for: ${LAB} up --stack ${invocation.stack}`);
}
