import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { obtain } from "../../host/artefacts";
import { run } from "../../host/run";
import { builtArtefacts } from "../../toolchain/built";

/** Gives another user's cache the Pulumi that this one has built. */
export async function copyBuiltPulumi(cache: string) {
  mkdirSync(join(cache, "artefacts"), { recursive: true });
  for (const artefact of builtArtefacts()) {
    const folder = await obtain(artefact, console.error);
    await run("cp", ["-a", folder, `${folder}.json`, join(cache, "artefacts")]);
  }
}
