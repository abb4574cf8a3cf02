/** An inventory in YAML or JSON: a map of groups, each with `hosts`, `children` and `vars`. */
import { UsageError } from "../../../common/errors";
import type { Draft, DraftGroup } from "./draft";
import { MOST_DEPTH } from "./limits";
import { isYamlMap, type YamlFile } from "./yaml-file";

export const SAVE_A_LISTING =
  "Save what it finds with `ansible-inventory -i INVENTORY --list -y > hosts.yml`, and import that file.";

/** The map of groups. Other YAML files that lie around an inventory are told apart here. */
function groupsOf({ content, file }: YamlFile): Record<string, unknown> {
  if (content === null || content === undefined) return {};
  const advice = "Name the file that you give to `ansible-playbook -i`.";
  if (!isYamlMap(content)) {
    const isPlay = (item: unknown): boolean => isYamlMap(item) && ("hosts" in item || "import_playbook" in item);
    const kind = Array.isArray(content) && content.some(isPlay) ? "a playbook" : "no map of groups";
    throw new UsageError(`${file} holds ${kind}, so it is not an inventory. ${advice}`);
  }
  if (content.plugin) {
    throw new UsageError(`${file} sets up a dynamic inventory plugin, which is never run here. ${SAVE_A_LISTING}`);
  }
  if (isYamlMap(content._meta) && "hostvars" in content._meta) {
    throw new UsageError(`${file} is a dynamic inventory's JSON, which Ansible reads from no file. ${SAVE_A_LISTING}`);
  }
  if (isYamlMap(content.config) && Object.keys(content.config).some((key) => key.includes(":"))) {
    throw new UsageError(`${file} is a stack file, and not an inventory. ${advice}`);
  }
  return content;
}

/** One name may stand in place of a map, as in `hosts: master1`. */
function sectionOf(yaml: YamlFile, group: Record<string, unknown>, key: string): Record<string, unknown> {
  const section = group[key] ?? {};
  if (typeof section === "string") return { [section]: null };
  if (isYamlMap(section)) return section;
  throw new UsageError(
    `${yaml.placeOf(Array.isArray(section) ? section : group)} must have a map under ${key}. ` +
      "Write each entry as a name with a colon after it, and no dash before it.",
  );
}

function readHosts(yaml: YamlFile, draft: Draft, group: DraftGroup, hosts: Record<string, unknown>): void {
  const place = yaml.placeOf(hosts);
  for (const [pattern, node] of Object.entries(hosts)) {
    const variables = !node || (Array.isArray(node) && node.length === 0) ? {} : node;
    if (!isYamlMap(variables) || /[\s=]/.test(pattern)) {
      throw new UsageError(
        `${place} must list the hosts of ${group.name} each with a colon after it, ` +
          "and with its variables below it as NAME: VALUE.",
      );
    }
    draft.addHosts(group, pattern, yaml.variables(variables), place);
  }
}

/** Ansible passes over any other key. */
function readGroup(yaml: YamlFile, draft: Draft, name: string, node: unknown, depth: number): DraftGroup {
  const group = draft.group(name);
  if (!isYamlMap(node)) return group;
  if (depth > MOST_DEPTH) {
    throw new UsageError(
      `${yaml.placeOf(node)} nests groups more than ${MOST_DEPTH} deep. Look for an alias inside its own anchor.`,
    );
  }
  draft.count(Object.keys(node).length);
  for (const key of Object.keys(node)) {
    if (key === "vars") draft.setVariables(group, yaml.variables(sectionOf(yaml, node, key)), yaml.placeOf(node));
    if (key === "hosts") readHosts(yaml, draft, group, sectionOf(yaml, node, key));
    if (key !== "children") continue;
    for (const [childName, child] of Object.entries(sectionOf(yaml, node, key))) {
      if (child !== null && !isYamlMap(child) && !draft.groups.has(childName)) {
        throw new UsageError(`${yaml.placeOf(node)} must give the group ${childName} a map, such as one with hosts.`);
      }
      draft.addChild(group, readGroup(yaml, draft, childName, child, depth + 1));
    }
  }
  return group;
}

export function readYamlInventory(yaml: YamlFile, draft: Draft): void {
  for (const [name, node] of Object.entries(groupsOf(yaml))) {
    if (node === null || isYamlMap(node)) readGroup(yaml, draft, name, node, 0);
  }
}
