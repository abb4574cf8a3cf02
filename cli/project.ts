/** The Pulumi project that a command works on: the checkout, or one that has the package installed. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { LAB } from "../common/command";
import { messageOf, UsageError } from "../common/errors";
import { shortName } from "../common/stack-name";
import { NAMESPACE } from "../components/config/schema";

interface ProjectFile {
  name?: string;
  backend?: { url?: string };
  options?: unknown;
  config?: unknown;
  plugins?: { providers?: { name: string; path: string }[] };
}

export function readProject(folder: string): ProjectFile {
  const file = join(folder, "Pulumi.yaml");
  try {
    return (existsSync(file) && (parse(readFileSync(file, "utf8")) as ProjectFile)) || {};
  } catch (error) {
    const reason = messageOf(error).replace(/:?\n[^]*/, "");
    throw new UsageError(`Pulumi.yaml is not valid YAML: ${reason}. Correct it there.`);
  }
}

export function projectName(folder = "."): string {
  return readProject(folder).name ?? NAMESPACE;
}

export function requireProject(): void {
  if (existsSync("Pulumi.yaml")) return;
  throw new UsageError(`There is no Pulumi.yaml in ${process.cwd()} or above. Make a project with: ${LAB} init my-lab`);
}

/** A file such as `Pulumi.dev copy.yaml` is no stack, since no stack can have that name. */
export function stacksIn(folder: string): string[] {
  const files = existsSync(folder) ? readdirSync(folder) : [];
  return files.flatMap((name) => /^Pulumi\.(\w[\w.-]{0,99})\.ya?ml$/.exec(name)?.[1] ?? []);
}

/** The file's name, whether or not it exists. */
export function stackFileIn(folder: string, stack: string): string {
  const stem = `Pulumi.${shortName(stack)}`;
  return existsSync(join(folder, `${stem}.yml`)) ? `${stem}.yml` : `${stem}.yaml`;
}
