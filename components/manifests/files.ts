/** The files that one entry of `manifests` names. */
import { decodeBuffer } from "encoding-sniffer";
import { isUtf8 } from "node:buffer";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { isUrl, userPath } from "../../common/artefact";
import { ManifestError } from "./documents";

const MOST_MIB = 8;
const MOST_DEPTH = 10;
const MANIFEST_NAME = /\.(ya?ml|json)$/i;

/** Hidden files are left out, as are a Mac's `._` twins with them. */
function filesUnder(folder: string, depth: number): string[] {
  if (depth > MOST_DEPTH)
    throw new ManifestError(`has folders more than ${MOST_DEPTH} deep. Is a link going in circles?`);
  const names = readdirSync(userPath(folder)).filter((name) => !name.startsWith(".") && name !== "node_modules");
  return names.sort().flatMap((name) => {
    const path = join(folder, name);
    if (statSync(userPath(path), { throwIfNoEntry: false })?.isDirectory()) return filesUnder(path, depth + 1);
    return MANIFEST_NAME.test(name) ? [path] : [];
  });
}

/** The paths start as the user's does, so that messages show them in that form. */
export function manifestFiles(path: string): string[] {
  if (isUrl(path)) throw new ManifestError("is a URL. Download the file, and name your copy.");
  const found = statSync(userPath(path), { throwIfNoEntry: false });
  if (!found) throw new ManifestError("does not exist. A relative path starts at the project's folder.");
  return found.isDirectory() ? filesUnder(path, 0) : [path];
}

export function manifestText(file: string): string {
  const found = statSync(userPath(file));
  if (!found.isFile()) throw new ManifestError("is not a plain file. Name another.");
  if (found.size > MOST_MIB * 2 ** 20) throw new ManifestError(`is over the limit of ${MOST_MIB} MiB. Split it.`);
  const bytes = readFileSync(userPath(file));
  const text = decodeBuffer(bytes, { transportLayerEncodingLabel: "utf-8" });
  if (text.includes("\0") || (text.includes("\ufffd") && !isUtf8(bytes))) {
    throw new ManifestError("is not UTF-8 text. Save it as UTF-8.");
  }
  return text;
}
