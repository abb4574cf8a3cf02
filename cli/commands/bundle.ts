import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { PreparedImageRecipe } from "../../common/artefact";
import { LAB } from "../../common/command";
import { digest } from "../../common/digest";
import { LabError } from "../../common/errors";
import type { Blueprint } from "../../components/distributions/distribution";
import { requirementsOf } from "../../components/distributions/requirements";
import { obtain } from "../../provider/cache";
import { exportBundle, importBundle } from "../../provider/cache/bundle";
import { hasEntry } from "../../provider/cache/cache";
import { obtainImages } from "../../provider/cache/images";
import { findPreparedImage, hasPreparedImage, obtainBase } from "../../provider/cache/prepared-image";
import { entriesOf } from "../../provider/cache/usage";
import { readWithProxy } from "../config";
import { type Invocation, say, warn } from "../invocation";
import { ensureToolchain } from "../setup";
import { builtArtefacts } from "../setup/built";
import { OFFICIAL_ARTEFACTS } from "../setup/official";
import { fillCache } from "./setup";

/** The other host would throw a damaged prepared image away, and could make no other. */
async function isCachedWhole(recipe: PreparedImageRecipe): Promise<boolean> {
  if (!hasPreparedImage(digest(recipe))) return false;
  return Boolean(await findPreparedImage(digest(recipe), await obtainBase(recipe.source, say, warn), warn));
}

/** Fetches what is missing, and gives the entries that this lab needs on a host with no network, beside Pulumi. */
export async function labEntries(blueprint: Blueprint, stack: string): Promise<string[]> {
  const requirements = requirementsOf(blueprint, "");
  const { preparedImage, client, verifyImage, mirrors, artefacts } = requirements;
  const isPrepared = preparedImage && (await isCachedWhole(preparedImage));
  if (mirrors.length && !isPrepared) {
    throw new LabError(
      "The nodes' packages travel inside the prepared image, and the cache has none for this stack. " +
        `Build the lab once, with preparedImages on: ${LAB} up --stack ${stack}\n` +
        "Only a new lab makes the image. If this one is built, build a copy of its stack file with another network.cidr.",
    );
  }
  await fillCache(blueprint);
  await obtain(client, say, ["archive"]).catch((error: Error) => warn(`${error.message}\nThe bundle goes without it.`));
  const ifMissing = `On a host with no internet, ${LAB} verify will fail.`;
  await obtainImages([{ ...verifyImage, ifMissing }], say, warn);
  for (const each of artefacts) {
    if (each.kind === "local")
      warn(`The ${each.name} comes from ${each.path}, which is not in the bundle. Copy that too.`);
  }
  // An optional image, the client and the prepared image may be missing.
  return entriesOf(requirements).filter(hasEntry);
}

export async function bundleEntries(invocation: Invocation): Promise<string[]> {
  const blueprint = await readWithProxy(invocation);
  const ofLab = await labEntries(blueprint, invocation.stack);
  const { origin } = await ensureToolchain(say, blueprint.distribution.host.needsOfficialPulumi);
  const programs = origin === "built" ? builtArtefacts() : OFFICIAL_ARTEFACTS;
  for (const each of programs) await obtain(each, say);
  return [...ofLab, ...entriesOf({ artefacts: programs, images: [] }).filter(hasEntry)];
}

export default async function bundle(invocation: Invocation): Promise<void> {
  const [verb, given = ""] = invocation.args;
  const file = resolve(invocation.from, given);
  if (verb === "import") {
    const { length } = await importBundle(file, say);
    console.log(`Imported ${length} entries. With the stack file that they were exported for, up needs no network.`);
    return;
  }
  const entries = await bundleEntries(invocation);
  await exportBundle(entries, file, say);
  console.log(`Wrote ${file}: ${entries.length} entries, ${Math.round(statSync(file).size / 2 ** 20)} MiB.`);
}
