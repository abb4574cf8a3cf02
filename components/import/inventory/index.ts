/** Reads an inventory as Ansible 2.9 does with its default settings. It runs nothing and contacts no host. */
import { dirname, join, resolve } from "node:path";
import { UsageError } from "../../../common/errors";
import { Draft } from "./draft";
import { Files, namesIn, statsOf } from "./files";
import { readIni } from "./ini";
import type { Inventory, InventoryGroup } from "./model";
import { resolveHosts } from "./precedence";
import { YamlFile } from "./yaml-file";
import { readYamlInventory, SAVE_A_LISTING } from "./yaml-inventory";

export type { Inventory, InventoryGroup, InventoryHost, Variables } from "./model";

/** What Ansible 2.9 passes over in a folder of inventories. That does include `.ini`. */
const NO_SOURCE =
  /^\.|^(host_vars|group_vars|vars_plugins)$|(~|\.(pyc|pyo|swp|bak|rpm|md|txt|rst|orig|ini|cfg|retry))$/;
/** A document's start, a list, JSON, or a key. No INI inventory that Ansible accepts begins like that. */
const YAML_START = /^(---|%YAML|-(\s|$)|\{|\[\s*(\{|$)|[^\s=[]+\s*:(\s|$))/;

function sourcesIn(folder: string, depth: number): string[] {
  const paths = namesIn(folder, depth)
    .filter((name) => !NO_SOURCE.test(name))
    .map((name) => join(folder, name));
  return paths.flatMap((path) => (statsOf(path)?.isDirectory() ? sourcesIn(path, depth + 1) : [path]));
}

function readSource(text: string, file: string, draft: Draft): void {
  if (text.startsWith("#!")) {
    throw new UsageError(`${file} is a script, and a dynamic inventory is never run here. ${SAVE_A_LISTING}`);
  }
  const [, firstLine = ""] = /^[ \t]*([^\s#;].*)/m.exec(text) ?? [];
  if (firstLine.startsWith("```"))
    throw new UsageError(`${file} starts with a Markdown code fence. Remove the fences.`);
  if (firstLine.startsWith("//")) throw new UsageError(`${file} starts with a // comment. Start a comment with #.`);
  if (YAML_START.test(firstLine)) readYamlInventory(new YamlFile(text, file), draft);
  else readIni(text, file, draft);
}

/** Ansible only warns of a file that it cannot read. Here that would leave hosts or settings out unnoticed. */
function readFolder(folder: string, files: Files, draft: Draft): void {
  for (const file of sourcesIn(folder, 0)) {
    try {
      readSource(files.text(file), file, draft);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      throw new UsageError(`${error.message}\nIf it is no part of the inventory, name a file in place of ${folder}.`);
    }
  }
}

function noHosts(draft: Draft, isFolder: boolean): UsageError {
  let advice = "Name the file that you give to `ansible-playbook -i`, and not one of group_vars or host_vars.";
  if (draft.groups.has("OSEv3")) advice = `A dynamic inventory may supply them. ${SAVE_A_LISTING}`;
  else if (isFolder) advice = "In a folder Ansible passes over .ini, .cfg and .txt files, so name the file itself.";
  return new UsageError(`${draft.path} lists no hosts. ${advice}`);
}

/** `path` is a file in INI, YAML or JSON, or a folder of them. No refusal repeats a variable's value. */
export function readInventory(path: string): Inventory {
  const files = new Files();
  const draft = new Draft(path);
  const isFolder = statsOf(path)?.isDirectory() ?? false;
  if (isFolder) readFolder(path, files, draft);
  else readSource(files.text(path), path, draft);
  if (draft.hosts.size === 0) throw noHosts(draft, isFolder);

  const folder = isFolder ? path : dirname(path);
  const hosts = resolveHosts(draft, folder, files);
  const groups = new Map<string, InventoryGroup>();
  for (const [name, group] of draft.groups) {
    groups.set(name, { hosts: [...group.hosts], children: [...group.children].map((child) => child.name) });
  }
  return { folder: resolve(folder), groups, hosts };
}
