import type { Blueprint } from "../../distributions";
import { needsOf } from "../../distributions/needs";
import { obtain } from "../../host/artefacts";
import { obtainImages } from "../../host/artefacts/images";
import { forgetFailures } from "../../host/artefacts/unreachable";
import { LAB } from "../../plan/command";
import { digest } from "../../plan/digest";
import { ensureToolchain } from "../../toolchain";
import { readWithProxy } from "../config";
import { installPrograms } from "../hypervisor";
import { type Invocation, say } from "../invocation";

export async function fillCache(blueprint: Blueprint): Promise<void> {
  const { artefacts, images } = needsOf(blueprint, "");
  await forgetFailures();
  await installPrograms(blueprint);
  const guestImage = digest(blueprint.distribution.guestImage(blueprint.plan));
  for (const artefact of artefacts) await obtain(artefact, say, [digest(artefact) === guestImage ? "disk" : "archive"]);
  await obtainImages(images, say, (message) => say(`warning: ${message}`));
}

export default async function setup(invocation: Invocation): Promise<void> {
  await fillCache(await readWithProxy(invocation));
  await ensureToolchain(say);
  say(`All is there for: ${LAB} up --stack ${invocation.stack}`);
}
