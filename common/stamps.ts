/** Stamps stand for the content of local sources, in resources' inputs and in the cache. */
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Artefact, entryName, type Image, userPath } from "./artefact";
import { contentStamp } from "./checksums";
import { cachePath } from "./paths";

/** The file in an image's entry that has the stamp of the source that it was copied from. */
export const STAMP_FILE = "source-stamp";

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** The stamp of a file, or of `part` of a folder, by its path in a stack file. It is empty if nothing is there. */
export function stampOf(source: string, part = ""): string {
  const root = userPath(source);
  return contentStamp(isFolder(root) ? join(root, part) : root) ?? "";
}

/** The stamp of a guest image, if it is a local file and is there. */
export function guestImageStamp(source: Artefact): string | undefined {
  if (source.kind !== "local" || isFolder(userPath(source.path))) return undefined;
  return contentStamp(userPath(source.path));
}

/** The stamp of an image's source, if it is local and is there. */
export function sourceStamp({ from }: Image): string | undefined {
  // A manifest has the checksum of every other file of its image.
  if (from.kind === "folder") return contentStamp(join(userPath(from.path), "manifest.json"));
  if (from.kind === "saved" && !isFolder(userPath(from.path))) return contentStamp(userPath(from.path));
  return undefined;
}

/** The stamp of the source that the cache's copy of an image was made from. */
export function cachedStamp({ name, from }: Image): string | undefined {
  const file = cachePath("artefacts", entryName(name, from), STAMP_FILE);
  return existsSync(file) ? readFileSync(file, "utf8") : undefined;
}

/** A local image with its stamp. Where the source is gone, as on a host that has a bundle, the cache's copy counts. */
export function stampedImage(image: Image): Image {
  if (image.from.kind !== "folder" && image.from.kind !== "saved") return image;
  const stamp = sourceStamp(image) ?? cachedStamp(image);
  return stamp ? { ...image, stamp } : image;
}
