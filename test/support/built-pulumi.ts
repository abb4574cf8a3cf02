import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { builtArtefacts } from "../../cli/setup/built";
import { obtain } from "../../provider/cache";
import { run } from "../../provider/host/run";

/** Gives another user's cache the Pulumi that this one has built. */
export async function copyBuiltPulumi(cache: string) {
  mkdirSync(join(cache, "artefacts"), { recursive: true });
  for (const artefact of builtArtefacts()) {
    const folder = await obtain(artefact, console.error);
    await run("cp", ["-a", folder, `${folder}.json`, join(cache, "artefacts")]);
  }
}
