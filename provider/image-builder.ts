/** Makes a prepared image in a VM that exists only for that, with keys that no lab ever has. */
import { userData } from "../common/cloud-init";
import { withRepositoryFallbacks } from "../common/fallbacks";
import type { Inputs } from "../common/resources";
import { obtainImages } from "./cache/images";
import type { Context } from "./handler";
import { awaitBoot, switchOn } from "./health/machines";
import { waitForAll, withProgress } from "./host/wait";
import { defineDomain, kvmWorks, pullPlug, removeDomain } from "./libvirt/domain";
import * as storage from "./libvirt/storage";
import { runOnNodes } from "./preflight/nodes";
import { requireNoFailure } from "./preflight/results";
import { createSeed } from "./resources/cloud-init-disk";
import { keyPair } from "./resources/credentials";
import { pullImages } from "./resources/preload";
import { fillFolder } from "./resources/upload";
import { runScript } from "./ssh";

type ImageInputs = Inputs["PreparedImage"];

/** The builder's name. It cannot be a node's, since no node's name has an underscore. */
const STEM = "layer_builder";

/** Removes the builder and its disks. One that a killed run has left would hold the master's address. */
export async function clearBuilder(inputs: ImageInputs): Promise<void> {
  await removeDomain(inputs, `${inputs.pool}-${STEM}`);
  await storage.openPool(inputs);
  for (const name of await storage.ownVolumes(inputs))
    if (name.startsWith(STEM)) await storage.removeVolume(inputs, name);
}

async function runBuilder(inputs: ImageInputs, base: string, file: string, context: Context): Promise<void> {
  const { uri, pool, recipe, scripts, node, user, via } = inputs;
  const { progress, warn } = context;
  const [[privateKey, publicKey], [hostPrivateKey, hostPublicKey]] = await Promise.all([keyPair(), keyPair()]);
  const connection = { host: node.address, user, privateKey, hostKey: hostPublicKey, via };
  const machine = { ...inputs, name: `${pool}-${STEM}`, node: "the image's builder", connection };
  const baseVolume = storage.volumeName(inputs, `${STEM}-base`, "qcow2");
  const volume = storage.volumeName(inputs, STEM, "qcow2");
  const pathOf = async (name: string): Promise<string> => (await storage.requireVolume(inputs, name)).path;

  const prepare = async (): Promise<void> => {
    await storage.uploadVolume(inputs, baseVolume, base);
    const backing = await storage.requireVolume(inputs, baseVolume);
    await storage.createOverlay(inputs, volume, backing.path, Math.max(recipe.sizeGiB, Math.ceil(backing.sizeGiB)));
    const firstBoot = userData(node, { user, publicKey, hostPrivateKey, hostPublicKey });
    const seed = await createSeed({ ...inputs, volume, userData: firstBoot });
    const disks = { diskPath: await pathOf(volume), seedPath: await pathOf(seed) };
    await defineDomain(uri, { ...node, ...machine, ...disks, kvm: await kvmWorks(uri) });
    await switchOn(machine);
    await awaitBoot(machine, progress);
    if (scripts.check) {
      const { results } = await runOnNodes([{ node: "builder", connection }], "reach the packages", scripts.check);
      requireNoFailure(results, "Its builder has not passed a check:", warn);
    }
    for (const folder of recipe.folders) await fillFolder({ ...folder, connection, volume }, context);
    const script = scripts.before + withRepositoryFallbacks(recipe.script) + scripts.after;
    await withProgress(progress, "Preparing the image, once", () => runScript(connection, "prepare the image", script));
  };
  // Each node's own preload decides whether the lab can do without an image, and says so.
  const images = recipe.images.map((image) => ({ ...image, optional: true }));
  const ignoreWarning = (): void => undefined;
  // The container images come into the cache while the builder boots and installs.
  await waitForAll<unknown>([prepare(), obtainImages(images, progress, ignoreWarning)]);
  await pullImages(connection, images, recipe.preload, progress, ignoreWarning);
  progress("Storing the image");
  await runScript(connection, "seal the image", recipe.seal, { limitSeconds: 300 });
  await pullPlug(uri, machine.name);
  await storage.downloadVolume(inputs, volume, file);
}

/** Writes `file`, a qcow2 overlay on `base`. */
export function buildPreparedImage(inputs: ImageInputs, base: string, file: string, context: Context): Promise<void> {
  return runBuilder(inputs, base, file, context).finally(() => clearBuilder(inputs));
}
