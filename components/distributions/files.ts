import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { userPath } from "../../common/artefact";

/** A script or playbook that ships with a distribution. */
export function readText(...path: string[]): string {
  return readFileSync(join(...path), "utf8");
}

/** The certificates in a file of the user's, and never a key that it holds too. A preview must work without the file. */
export function readCertificates(file: string | undefined): string {
  const text = file && existsSync(userPath(file)) ? readText(userPath(file)).replaceAll("\r", "") : "";
  return text.match(/-----BEGIN CERTIFICATE[^]+?END CERTIFICATE-----/g)?.join("\n") ?? "";
}

/** Every file under a folder, by its path from there. */
export function readFolder(...path: string[]): Record<string, string> {
  const folder = join(...path);
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const files = entries.map((entry) => join(entry.parentPath, entry.name)).sort();
  return Object.fromEntries(files.map((file) => [relative(folder, file), readText(file)]));
}
