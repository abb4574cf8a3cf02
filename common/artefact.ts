import { homedir } from "node:os";
import { resolve } from "node:path";
import { digest } from "./digest";
import type { Variables } from "./shell";

/** A recipe for a file or a folder. Its hash names the result in the cache. */
export type Artefact =
  | { kind: "local"; name: string; path: string; sha256?: string }
  | RemoteFile
  | { kind: "git"; name: string; url: string; commit: string }
  | { kind: "conda"; name: string; packages: string[] }
  | { kind: "files"; name: string; files: Record<string, string> }
  | Build;

export interface RemoteFile {
  kind: "download";
  name: string;
  url: string;
  sha256?: string;
  /** For a program: the checksum from its makers, or their list that has it. The file is held to it at every use. */
  published?: { sha256: string } | { list: RemoteFile };
}

/** A bash script that runs in an empty folder and fills the folder `$OUT`. */
export interface Build {
  kind: "build";
  name: string;
  /** How long it usually takes, for the user. */
  takes: string;
  script: string;
  variables?: Variables;
  /** Other artefacts that the script uses. Each key becomes a variable that holds the artefact's path. */
  needs?: Record<string, Artefact>;
  /** The result, where it is one file in `$OUT`. */
  file?: string;
}

/** A container image: the name that nodes know it by, and where the cache gets it. */
export interface Image {
  name: string;
  /** The install works without it, so failing to get it is only a warning. */
  optional?: boolean;
  /** A sentence on what will not work without the image. Setting it makes the image optional too. */
  ifMissing?: string;
  /** The config key that names its source, where that is not under `sources`. */
  setting?: string;
  /** Changes with the content of a local source. */
  stamp?: string;
  from:
    | { kind: "registry"; reference: string; plainHttp: boolean }
    | { kind: "folder"; path: string }
    /** A `docker save` file, which has it among others under its name. */
    | { kind: "saved"; path: string }
    | { kind: "archive"; build: Build; file: string };
}

export function isOptional({ optional, ifMissing }: Image): boolean {
  return Boolean(optional || ifMissing);
}

/** A folder on a node, filled from an artefact. `stamp` changes with a local one's files. */
export interface Folder {
  content: Artefact;
  /** A folder inside it, if not all of it. */
  part?: string;
  path: string;
  stamp?: string;
}

/** All that goes into a prepared image, and so its key in the cache. Nothing in it is particular to one lab. */
export interface PreparedImageRecipe {
  source: Artefact;
  /** Changes with the content of a local `source`. */
  sourceStamp?: string;
  sizeGiB: number;
  folders: Folder[];
  script: string;
  images: Image[];
  preload: string;
  /** The last script, which removes all that tells one VM from another. */
  seal: string;
}

export function isUrl(source: string): boolean {
  return /^https?:\/\//i.test(source);
}

/** A file that the user names by URL or by path. */
export function fileFrom(name: string, source: string, sha256?: string): Artefact {
  const checksum = sha256 ? { sha256 } : {};
  return isUrl(source)
    ? { kind: "download", name, url: source, ...checksum }
    : { kind: "local", name, path: source, ...checksum };
}

/** A path from a stack file. Relative ones start at the project, which is the working directory. */
export function userPath(path: string): string {
  return resolve(path.replace(/^~(?=\/|$)/, homedir()));
}

export function slugOf(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9.]+/g, "-");
}

/** The name of an entry's folder, and with `.json` that of its record. */
export function entryName(name: string, recipe: unknown): string {
  return `${slugOf(name)}-${digest(recipe)}`;
}
