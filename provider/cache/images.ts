import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { obtain } from ".";
import { entryName, type Image, isOptional, userPath } from "../../common/artefact";
import { LabError, messageOf } from "../../common/errors";
import { referencesOf } from "../../common/fallbacks";
import { cachePath } from "../../common/paths";
import { cachedStamp, sourceStamp, STAMP_FILE } from "../../common/stamps";
import { endOfOutput } from "../host/run";
import { type Progress, withProgress } from "../host/wait";
import { addingBlobs, blobPath, blobsOf, type Descriptor, type Manifest, noteOurBlobs } from "./blobs";
import { cached, isCached } from "./cache";
import { trySkopeo } from "./skopeo";

/** Unpacking costs an emulated guest more than the extra bytes do. */
const UNCOMPRESSED = "--dest-oci-accept-uncompressed-layers";

/** Whether the cache's copy is from what a local source holds now. With the source gone, any copy will do. */
function isCurrent(image: Image): boolean {
  const stamp = sourceStamp(image);
  return stamp === undefined || stamp === cachedStamp(image);
}

export function hasImage(image: Image): boolean {
  return isCached(image.name, image.from) && isCurrent(image);
}

/** `side` starts the name of skopeo's flag, which differs by its command. */
export function registryArguments(from: { reference: string; plainHttp: boolean }, side: string): string[] {
  return [...(from.plainHttp ? [`--${side}tls-verify=false`] : []), `docker://${from.reference}`];
}

/** skopeo's arguments for each place that has the image, in the order to try them. */
async function sourcesOf({ name, from }: Image, progress: Progress): Promise<string[][]> {
  switch (from.kind) {
    case "registry":
      return referencesOf(from.reference).map((reference) => registryArguments({ ...from, reference }, "src-"));
    case "folder":
      return [[`dir:${userPath(from.path)}`]];
    case "saved":
      return [[UNCOMPRESSED, `docker-archive:${userPath(from.path)}:${name}`]];
    case "archive":
      return [[UNCOMPRESSED, `docker-archive:${await obtain(from.build, progress)}/${from.file}`]];
  }
}

async function copy(image: Image, folder: string, progress: Progress): Promise<void> {
  const sources = await sourcesOf(image, progress);
  const options = ["--quiet", "--retry-times=2", "--remove-signatures", `--dest-shared-blob-dir=${cachePath("blobs")}`];
  const stamp = sourceStamp(image);
  const failures: string[] = [];
  for (const source of sources) {
    const args = ["--override-os=linux", "--override-arch=amd64", "copy", ...options, ...source, "oci:.:image"];
    const origin = failures.length ? ` from its second source, ${source.at(-1)}` : "";
    const line = `Copying ${image.name} into the cache${origin}`;
    const result = await addingBlobs(() => withProgress(progress, line, () => trySkopeo(args, { cwd: folder })));
    if (result.status === 0) {
      if (stamp) await writeFile(join(folder, STAMP_FILE), stamp);
      return;
    }
    failures.push(`from ${source.at(-1)}:\n${endOfOutput(result)}\n`);
  }
  throw new LabError(
    `Could not get the image ${image.name} ${failures.join("Nor ")}` +
      (image.setting
        ? `Check ${image.setting}, which must have it.`
        : "Check the name and the connection, or point sources.images at a registry or folder that has it."),
  );
}

/** The image's OCI layout in the cache, under the tag `image`. */
export function imageFolder(image: Image, progress: Progress): Promise<string> {
  const { name, from } = image;
  // A copy that is about to be replaced leaves its blobs for `cache prune`.
  if (!isCurrent(image)) noteOurBlobs(blobsOf(entryName(name, from)));
  const current = (): boolean => isCurrent(image);
  return cached(name, from, (made) => copy(image, made, progress), current);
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
      if (!isOptional(image)) throw error;
      warn(`${messageOf(error)}\nThe install does not need it, and goes on. ${image.ifMissing ?? ""}`.trimEnd());
    }
  }
  return found;
}
