import { LAB } from "../../common/command";
import { digest } from "../../common/digest";
import { LabError } from "../../common/errors";
import { builtPluginsRefusal } from "../../components/distributions/built-plugins";
import type { Blueprint } from "../../components/distributions/distribution";
import { requirementsOf } from "../../components/distributions/requirements";
import { obtain } from "../../provider/cache";
import { obtainImages } from "../../provider/cache/images";
import { forgetFailures } from "../../provider/cache/unreachable";
import { readWithProxy } from "../config";
import { type Invocation, say, warn } from "../invocation";
import { ensureToolchain } from "../setup";
import { installPrograms } from "../setup/hypervisor";
import { installPlugins, warnOfPluginsOnPath } from "../setup/official";

export async function fillCache(blueprint: Blueprint): Promise<void> {
  const { artefacts, images } = requirementsOf(blueprint, "");
  await forgetFailures();
  await installPrograms(blueprint);
  const guestImage = digest(blueprint.distribution.image.base(blueprint.plan));
  for (const artefact of artefacts) await obtain(artefact, say, [digest(artefact) === guestImage ? "disk" : "archive"]);
  await obtainImages(images, say, warn);
}

export default async function setup(invocation: Invocation): Promise<void> {
  const blueprint = await readWithProxy(invocation);
  await fillCache(blueprint);
  // The Pulumi that `up` will choose for this lab, with both of its plugins.
  const { origin } = await ensureToolchain(say, blueprint.distribution.host.needsOfficialPulumi);
  // Every other command leaves a Pulumi of the user's own to fetch its plugins.
  if (origin === "user") await installPlugins(say);
  warnOfPluginsOnPath(say);
  const refusal = origin === "built" && builtPluginsRefusal(blueprint);
  if (refusal) throw new LabError(refusal);
  say(`All is there for: ${LAB} up --stack ${invocation.stack}`);
}
