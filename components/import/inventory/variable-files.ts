/** The folders group_vars and host_vars beside an inventory. */
import { extname, join } from "node:path";
import { UsageError } from "../../../common/errors";
import type { VariableMap } from "./draft";
import { type Files, namesIn, statsOf } from "./files";
import { isYamlMap, YamlFile } from "./yaml-file";

/** In the order in which Ansible looks. It takes the first that exists, and no other. */
const EXTENSIONS = ["", ".yml", ".yaml", ".json"];

function filesUnder(folder: string, depth: number): string[] {
  return namesIn(folder, depth).flatMap((name) => {
    if (name.startsWith(".") || name.endsWith("~") || !EXTENSIONS.includes(extname(name))) return [];
    const path = join(folder, name);
    const stats = statsOf(path);
    if (stats?.isDirectory() && extname(name) === "") return filesUnder(path, depth + 1);
    return stats?.isFile() ? [path] : [];
  });
}

/** A file is read only when a host needs it, so an encrypted file of another cluster's group is no obstacle. */
export class VariableFiles {
  private readonly names: Set<string>;
  private readonly known = new Map<string, VariableMap>();

  constructor(
    private readonly folder: string,
    private readonly files: Files,
  ) {
    this.names = new Set(statsOf(folder)?.isDirectory() ? namesIn(folder) : []);
  }

  /** The variables of the group or the host with this name. */
  of(name: string): VariableMap {
    const variables = this.known.get(name) ?? new Map(this.pathsOf(name).flatMap((path) => [...this.read(path)]));
    this.known.set(name, variables);
    return variables;
  }

  /** Only what the folder lists is opened, so a name such as `../x` leads nowhere. */
  private pathsOf(name: string): string[] {
    for (const extension of EXTENSIONS) {
      const path = join(this.folder, name + extension);
      const stats = this.names.has(name + extension) ? statsOf(path) : undefined;
      if (stats) return stats.isDirectory() ? filesUnder(path, 0) : [path];
    }
    return [];
  }

  private read(file: string): VariableMap {
    const yaml = new YamlFile(this.files.text(file), file);
    const { content } = yaml;
    if (!content || (Array.isArray(content) && content.length === 0)) return new Map();
    if (isYamlMap(content)) return yaml.variables(content);
    throw new UsageError(`${file} must hold a YAML map of variables. Write each as NAME: VALUE, and not with =.`);
  }
}
