import { needsOf } from "../../distributions/needs";
import { LAB } from "../../plan/command";
import { obtain, obtainFolder } from "../../host/artefacts";
import { obtainImages } from "../../host/artefacts/images";
import { readWithProxy } from "../config";
import { installPrograms } from "../hypervisor";
import { type Invocation, say } from "../invocation";
import { ensureToolchain } from "../../toolchain";

export default async function setup(invocation: Invocation): Promise<void> {
  const blueprint = await readWithProxy(invocation);
  const { plan, distribution } = blueprint;
  await installPrograms(blueprint);
  await ensureToolchain(say);
  await obtain(distribution.guestImage(plan), say);
  for (const { content } of plan.nodes.flatMap((node) => distribution.uploads(plan, node)))
    await obtainFolder(content, say);
  await obtainImages(needsOf(blueprint, "").images, say, (message) => say(`warning: ${message}`));
  say(`All is there for: ${LAB} up --stack ${invocation.stack}`);
}
