/** Reads the user's files for the installer, which `install.files` names. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { userPath } from "../../common/artefact";
import { type Problem, systemReason } from "../../common/errors";
import { textsOf } from "../../common/leaves";
import { FILES_MAY_BE_ABSENT } from "../../common/playbook";
import { isPlaceholder } from "./encrypted";
import type { Plan } from "./plan";

const KEY = "install.files";
const MOST_FILES = 200;
const MOST_BYTES = 1024 * 1024;

/** What the lab itself keeps in the inventory's folder. */
const LAB_OWN = /^(jobs|registry|(running|prerequisites|install|join-[^/]*)\.yml)(\/|$)/;

export interface InstallFiles {
  /** The contents, by their names in the inventory's folder. */
  files: Map<string, Buffer>;
  problems: Problem[];
  /** Whether there may be more files than those that could be read, through no fault of the config. */
  isPartial: boolean;
}

interface Source {
  key: string;
  name: string;
  path: string;
}

function* filesUnder(folder: string, prefix = ""): Generator<Source> {
  for (const entry of readdirSync(userPath(folder)).sort()) {
    const path = join(folder, entry);
    const isFolder = statSync(userPath(path), { throwIfNoEntry: false })?.isDirectory();
    if (isFolder) yield* filesUnder(path, `${prefix}${entry}/`);
    else yield { key: KEY, name: prefix + entry, path };
  }
}

function sourcesOf(given: Plan["install"]["files"] = {}): Iterable<Source> {
  if (typeof given === "string") return filesUnder(given);
  return Object.entries(given).map(([name, path]) => ({ key: `${KEY}.${name}`, name: posix.normalize(name), path }));
}

function nameProblem(name: string, others: string[]): string | undefined {
  if (/^(\/|\.\.?(\/|$))|\/$|\p{Cc}/u.test(name)) return "is not a file's name inside a folder, such as certs/ca.crt";
  if (LAB_OWN.test(name)) return "is taken by a file of the lab's own. Rename it";
  if (/^(group|host)_vars(\/|$)/.test(name)) {
    return "Ansible would read as variables that nothing has checked. Move those to install.variables or nodes.NAME.variables";
  }
  const clash = others.find((other) => `${other}/`.startsWith(`${name}/`) || name.startsWith(`${other}/`));
  return clash && `clashes with ${clash}. Rename one`;
}

export function readInstallFiles(given: Plan["install"]["files"]): InstallFiles {
  const files = new Map<string, Buffer>();
  const problems: Problem[] = [];
  if (textsOf(given).some(isPlaceholder)) return { files, problems, isPartial: true };
  const isPartial = Boolean(given && process.env[FILES_MAY_BE_ABSENT]);
  const unreadable = (key: string, what: string, error: unknown): void => {
    if (!isPartial) problems.push({ key, message: `names ${what} that cannot be read: ${systemReason(error)}.` });
  };
  const overLimit = (limit: string): InstallFiles => {
    const message = `is over the limit of ${limit}. Name only the files that the installer reads.`;
    return { files: new Map(), problems: [{ key: KEY, message }], isPartial };
  };

  let [count, bytes] = [0, 0];
  try {
    for (const { key, name, path } of sourcesOf(given)) {
      if (++count > MOST_FILES) return overLimit(`${MOST_FILES} files`);
      const wrongName = nameProblem(name, [...files.keys()]);
      if (wrongName) {
        problems.push({ key, message: `has the name ${JSON.stringify(name)}, which ${wrongName}.` });
        continue;
      }
      try {
        const stats = statSync(userPath(path));
        if (!stats.isFile()) throw new Error("it is not a plain file");
        bytes += stats.size;
        if (bytes > MOST_BYTES) return overLimit("1 MiB in all");
        files.set(name, readFileSync(userPath(path)));
      } catch (error) {
        unreadable(key, `a file, ${path},`, error);
      }
    }
  } catch (error) {
    unreadable(KEY, `a folder, ${String(given)},`, error);
  }
  return { files, problems, isPartial };
}

/** A lab that starts from a pack has the pack's files, unless its stack names others. */
export function installFilesOf({ install, pack }: Plan): InstallFiles {
  if (install.files || !pack) return readInstallFiles(install.files);
  const packed = Object.entries(pack.files).filter(([name]) => !nameProblem(posix.normalize(name), []));
  const files = new Map(packed.map(([name, content]) => [name, Buffer.from(content, "base64")]));
  return { files, problems: [], isPartial: false };
}
