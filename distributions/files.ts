import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { userPath } from "../plan/artefact";
import { digest } from "../plan/digest";

/** A script or playbook that ships with a distribution. */
export function readText(...path: string[]): string {
  return readFileSync(join(...path), "utf8");
}

/** The certificates in a file of the user's, and never a key that it holds too. A preview must work without the file. */
export function readCertificates(file: string | undefined): string {
  const text = file && existsSync(userPath(file)) ? readText(userPath(file)).replaceAll("\r", "") : "";
  return text.match(/-----BEGIN CERTIFICATE[^]+?END CERTIFICATE-----/g)?.join("\n") ?? "";
}

function filesUnder(folder: string): string[] {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.flatMap((entry) => (entry.isFile() ? join(entry.parentPath, entry.name) : [])).sort();
}

/** Every file under a folder, by its path from there. */
export function readFolder(...path: string[]): Record<string, string> {
  const folder = join(...path);
  return Object.fromEntries(filesUnder(folder).map((file) => [relative(folder, file), readText(file)]));
}

const stamps = new Map<string, string>();

/** Changes with a local file or folder. Large files count by size alone, so that a preview need not read gigabytes. */
export function stampOf(source: string, part = ""): string {
  const root = userPath(source);
  const isFolder = statSync(root, { throwIfNoEntry: false })?.isDirectory();
  const path = isFolder ? join(root, part) : root;
  if (!existsSync(path)) return "";
  const mark = (file: string): string => {
    const { size } = statSync(file);
    return `${relative(path, file)} ${size < 2 ** 20 ? digest(readFileSync(file, "latin1")) : size}`;
  };
  const files = (): string[] => (isFolder ? filesUnder(path).filter((file) => !file.includes("/.git/")) : [path]);
  if (!stamps.has(path)) stamps.set(path, digest(files().map(mark)));
  return stamps.get(path) ?? "";
}
