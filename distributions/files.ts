import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";

/** A script or playbook that ships with a distribution. */
export function readText(...path: string[]): string {
  return readFileSync(join(...path), "utf8");
}

/** Every file under a folder, by its path from there. */
export function readFolder(...path: string[]): Record<string, string> {
  const folder = join(...path);
  const files = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(files.sort().map((file) => [relative(folder, file), readText(file)]));
}
