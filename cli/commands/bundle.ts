import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Blueprint } from "../../distributions";
import { needsOf } from "../../distributions/needs";
import { obtain } from "../../host/artefacts";
import { exportBundle, importBundle } from "../../host/artefacts/bundle";
import { hasEntry } from "../../host/artefacts/cache";
import { obtainImages } from "../../host/artefacts/images";
import { findLayer, hasLayer, obtainBase } from "../../host/artefacts/layer";
import { entriesOf } from "../../host/artefacts/usage";
import { LAB } from "../../plan/command";
import { digest } from "../../plan/digest";
import { LabError } from "../../plan/errors";
import { ensureToolchain } from "../../toolchain";
import { builtArtefacts } from "../../toolchain/built";
import { OFFICIAL_ARTEFACTS } from "../../toolchain/official";
import { readWithProxy } from "../config";
import { type Invocation, say, warn } from "../invocation";
import { fillCache } from "./setup";

/** Fetches what is missing, and gives the entries that this lab needs on a host with no network, beside Pulumi. */
export async function labEntries(blueprint: Blueprint, stack: string): Promise<string[]> {
  const needs = needsOf(blueprint, "");
  const { layer, client, verifyImage } = needs;
  // The other host would throw a damaged one away, and could make no other.
  const prepared =
    layer &&
    hasLayer(digest(layer)) &&
    (await findLayer(digest(layer), await obtainBase(layer.source, say, warn), warn));
  if (needs.mirrors.length && !prepared) {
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
  for (const each of needs.artefacts) {
    if (each.kind === "local")
      warn(`The ${each.name} comes from ${each.path}, which is not in the bundle. Copy that too.`);
  }
  // An optional image, the client and the prepared image may be missing.
  return entriesOf(needs).filter(hasEntry);
}

export async function bundleEntries(invocation: Invocation): Promise<string[]> {
  const blueprint = await readWithProxy(invocation);
  const own = await labEntries(blueprint, invocation.stack);
  const { origin } = await ensureToolchain(say, blueprint.distribution.needsOfficialPulumi);
  const programs = origin === "built" ? builtArtefacts() : OFFICIAL_ARTEFACTS;
  for (const each of programs) await obtain(each, say);
  return [...own, ...entriesOf({ artefacts: programs, images: [] }).filter(hasEntry)];
}

export default async function bundle(invocation: Invocation): Promise<void> {
  const [verb, given = ""] = invocation.args;
  const file = resolve(invocation.from, given);
  if (verb === "import") {
    const { length } = await importBundle(file, say);
    return console.log(
      `Imported ${length} entries. With the stack file that they were exported for, up needs no network.`,
    );
  }
  const entries = await bundleEntries(invocation);
  await exportBundle(entries, file, say);
  console.log(`Wrote ${file}: ${entries.length} entries, ${Math.round(statSync(file).size / 2 ** 20)} MiB.`);
}
