import { existsSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Image, userPath } from "../../plan/artefact";
import { LabError, messageOf } from "../../plan/errors";
import { withLock } from "../lock";
import { cachePath } from "../paths";
import { lastWords, tryRun } from "../run";
import { type Progress, withTicks } from "../wait";
import { cached, isCached } from "./cache";
import { obtain } from ".";

/** Unpacking costs an emulated guest more than the extra bytes do. */
const UNCOMPRESSED = "--dest-oci-accept-uncompressed-layers";

export interface Descriptor {
  mediaType: string;
  digest: string;
  size: number;
}

export interface Manifest {
  config: Descriptor;
  layers: Descriptor[];
}

/** All images share one folder of blobs, so a common layer is downloaded and stored once. */
export function blobPath(digest: string): string {
  return cachePath("blobs", digest.replace(":", "/"));
}

/** The blobs of the entry in this folder, by digest, if it is an image. */
export function blobsOf(folder: string): string[] {
  const read = <T>(file: string): T | undefined =>
    existsSync(file) ? (JSON.parse(readFileSync(file, "utf8")) as T) : undefined;
  const index = existsSync(join(folder, "oci-layout"))
    ? read<{ manifests: Descriptor[] }>(join(folder, "index.json"))
    : undefined;
  return (index?.manifests ?? []).flatMap(({ digest }) => {
    const manifest = read<Manifest>(blobPath(digest));
    return [digest, ...(manifest ? [manifest.config, ...manifest.layers].map((blob) => blob.digest) : [])];
  });
}

export function hasImage({ name, from }: Image): boolean {
  return isCached(name, from);
}

/** `side` starts the name of skopeo's flag, which differs by its command. */
export function registryArguments(from: { reference: string; plainHttp: boolean }, side: string): string[] {
  return [...(from.plainHttp ? [`--${side}tls-verify=false`] : []), `docker://${from.reference}`];
}

async function sourceArguments({ name, from }: Image, progress: Progress): Promise<string[]> {
  switch (from.kind) {
    case "registry":
      return registryArguments(from, "src-");
    case "folder":
      return [`dir:${userPath(from.path)}`];
    case "saved":
      return [UNCOMPRESSED, `docker-archive:${userPath(from.path)}:${name}`];
    case "archive":
      return [UNCOMPRESSED, `docker-archive:${await obtain(from.build, progress)}/${from.file}`];
  }
}

async function copy(image: Image, folder: string, progress: Progress): Promise<void> {
  const source = await sourceArguments(image, progress);
  const options = ["--quiet", "--retry-times=2", "--remove-signatures", `--dest-shared-blob-dir=${cachePath("blobs")}`];
  const args = ["--override-os=linux", "--override-arch=amd64", "copy", ...options, ...source, "oci:.:image"];
  // One at a time, which bounds memory and lets each copy find the layers of the one before.
  const result = await withLock(cachePath("locks/blobs"), () =>
    withTicks(
      progress,
      () => `Copying ${image.name} into the cache`,
      () => tryRun("skopeo", args, { cwd: folder }),
    ),
  );
  if (result.status !== 0) {
    throw new LabError(
      `Could not get the image ${image.name} from ${source.at(-1)}:\n${lastWords(result)}\n` +
        (image.setting
          ? `Check ${image.setting}, which must have it.`
          : "Check the name and the connection, or point sources.images at a registry or folder that has it."),
    );
  }
}

/** The image's OCI layout in the cache, under the tag `image`. */
export function imageFolder(image: Image, progress: Progress): Promise<string> {
  return cached(image.name, image.from, (made) => copy(image, made, progress));
}

/** The image's manifest, after all its blobs are in the cache. */
async function obtainImage(image: Image, progress: Progress): Promise<Manifest> {
  const folder = await imageFolder(image, progress);
  const index = JSON.parse(await readFile(join(folder, "index.json"), "utf8")) as { manifests: [Descriptor] };
  return JSON.parse(await readFile(blobPath(index.manifests[0].digest), "utf8")) as Manifest;
}

/** Manifests by name, without the optional images that cannot be had. */
export async function obtainImages(
  images: Image[],
  progress: Progress,
  warn: Progress,
): Promise<Map<string, Manifest>> {
  const found = new Map<string, Manifest>();
  for (const image of images) {
    try {
      found.set(image.name, await obtainImage(image, progress));
    } catch (error) {
      if (!image.optional) throw error;
      warn(`${messageOf(error)}\nThe install does not need it, and goes on.`);
    }
  }
  return found;
}
