/** The certificates, keys and other files that variables name. The stack file points at them, and copies none. */
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, resolve } from "node:path";
import { UsageError } from "../../common/errors";
import { leavesOf } from "../../common/leaves";
import { namedFiles } from "../distributions/okd/named-files";
import { type Draft, type Drop, dropParts, nameAt, setAt } from "./draft";
import { isTemplate } from "./jinja";
import { printable } from "./notes";

/** Every CentOS machine has this file of public CAs. */
export const PUBLIC_CAS = "/etc/pki/tls/certs/ca-bundle.crt";

const ON_EVERY_MASTER = [PUBLIC_CAS, "/etc/origin/master/ca.crt"];

export function isCarried(value: unknown): boolean {
  return typeof value === "string" && /^\{\{ inventory_dir \}\}\/files\/[\w.-]+$/.test(value);
}

function isReadableFile(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The installer copies some files under their base names, so those are kept where they can be. */
function nameFor(source: string, files: Map<string, string>): string {
  const base = basename(source).replace(/[^\w.-]/g, "_");
  let name = `files/${base}`;
  for (let number = 2; (files.get(name) ?? source) !== source; number++) name = `files/${number}-${base}`;
  return name;
}

/** Gives `install.files`. A relative path starts at the first of `folders` that has it. */
export function carryFiles({ shared, notes }: Draft, folders: string[], dropsMissing: boolean): Record<string, string> {
  const files = new Map<string, string>();
  const named = new Map(namedFiles(shared));
  const missing: (Drop & { line: string })[] = [];
  for (const { path } of leavesOf(shared)) {
    const typed = named.get(path.join("."));
    if (typed === undefined || isTemplate(typed) || ON_EVERY_MASTER.includes(typed)) continue;
    const candidates = folders.map((folder) => resolve(folder, typed.replace(/^~(?=\/)/, homedir())));
    const source = candidates.find(isReadableFile);
    if (source) {
      const name = nameFor(source, files);
      files.set(name, source);
      notes.changed(nameAt(shared, path), "Each up takes this file to the master as a secret. See install.files.");
      setAt(shared, path, `{{ inventory_dir }}/${name}`);
    } else {
      // People paste a key or a list of users where its file's path should be.
      const shown = /^[^\n:]{1,300}$/.test(typed) ? candidates[0] : "its value, which is not a path";
      const reason = `There is no file to read at ${shown}.`;
      missing.push({ path, reason, line: printable(`  - ${nameAt(shared, path)}: ${shown}`) });
    }
  }
  if (missing.length && !dropsMissing) {
    const advice = "Put them there, or add --drop-missing-files to leave those settings out. Nothing was written.";
    const heading = "The inventory names files that cannot be read on this machine:";
    throw new UsageError([heading, ...missing.map(({ line }) => line), advice].join("\n"));
  }
  dropParts(shared, missing, notes);
  return Object.fromEntries(files);
}

/** A file is of no use once the setting that named it is dropped. */
export function filesInUse({ shared }: Draft, files: Record<string, string>): Record<string, string> {
  const values = new Set(leavesOf(shared).map(({ value }) => value));
  return Object.fromEntries(Object.entries(files).filter(([name]) => values.has(`{{ inventory_dir }}/${name}`)));
}
