/** Puts each node into a node group that has its host's labels, and those that its work in the lab needs. */
import { isDeepStrictEqual } from "node:util";
import { isMap } from "../../common/leaves";
import { DEFAULT_GROUPS } from "../distributions/okd/node-groups";
import { type Draft, type DraftNode, GROUP_NAME, GROUPS, mapsIn, scopesOf, take } from "./draft";
import type { Variables } from "./inventory/model";
import { hasTemplate } from "./jinja";
import { type Duty, dutyLabel, groupLabels, type Member } from "./kinds";
import type { Chosen } from "./nodes";

type Group = Variables & { name: string; labels: string[] };

/** The lab takes a group whose name ends in -crio for one that runs CRI-O. */
function usableName(name: string): string {
  const tidy = name.toLowerCase().replace(/[^a-z0-9.-]/g, "-");
  return tidy.replace(/^[.-]+/, "").replace(/-crio$/, "-docker");
}

function ownGroups({ shared, notes }: Draft): Group[] | undefined {
  const given = take(shared, GROUPS);
  if (given === undefined) return undefined;
  const groups = mapsIn(given).flatMap((group) => {
    const name = usableName(String(group.name));
    if (!Array.isArray(group.labels) || hasTemplate(group.name)) return [];
    if (name !== group.name) notes.changed(`${GROUPS}.${group.name}`, `In the lab this group is called ${name}.`);
    if (hasTemplate(group.labels))
      notes.dropped(`${GROUPS}.${name}.labels`, "The lab takes no label that is a template.");
    return [{ ...group, name, labels: groupLabels(group.labels) }];
  });
  if (!Array.isArray(given) || groups.length < given.length) {
    notes.changed(GROUPS, "Only the groups that are written out, with a name and a list of labels, are kept.");
  }
  return groups.length ? groups : undefined;
}

function dutiesOf({ role }: DraftNode, member: Member, all: DraftNode[]): Duty[] {
  if (role !== "master") return [role === "infra" ? "infra" : "compute"];
  const lacks = (other: string): boolean => !all.some((node) => node.role === other);
  return [
    "master",
    ...(member.isInfra || lacks("infra") ? ["infra" as const] : []),
    ...(lacks("worker") ? ["compute" as const] : []),
  ];
}

/** Before 3.10 each host had its own arguments for the kubelet. */
function kubeletEdits({ values }: Member): Variables[] {
  const given = values.filled("openshift_node_kubelet_args");
  const pairs = Object.entries(isMap(given) ? given : {});
  return pairs.map(([key, value]) => ({ key: `kubeletArguments.${key}`, value: structuredClone(value) }));
}

function unusedName(wanted: string, groups: Group[]): string {
  let name = wanted;
  for (let number = 2; groups.some((group) => group.name === name); number++) name = `${wanted}-${number}`;
  return name;
}

function noteOldSettings(draft: Draft, members: Member[]): void {
  for (const name of ["openshift_node_labels", GROUP_NAME]) {
    if (!members.some(({ values }) => hasTemplate(values.filled(name)))) continue;
    draft.notes.dropped(`${name}, where it is a template`, "Only Ansible could tell which labels it gives a node.");
  }
  for (const name of ["openshift_node_labels", "openshift_node_kubelet_args"]) {
    const users = members.filter(({ values }) => values.filled(name) !== undefined);
    if (users.some(({ group }) => !group))
      draft.notes.changed(name, `3.11 has these in ${GROUPS}, where they now are.`);
    else if (users.length) draft.notes.dropped(name, "3.11 refuses it, and each node's group takes its place.");
    for (const scope of scopesOf(draft)) take(scope, name);
  }
}

export function assignGroups(draft: Draft, chosen: Chosen[]): void {
  const own = ownGroups(draft);
  const defaults = Object.entries(DEFAULT_GROUPS).map(([name, duties]) => ({ name, labels: duties.map(dutyLabel) }));
  const defined: Group[] = own ?? defaults;
  const used: Group[] = [];
  noteOldSettings(
    draft,
    chosen.flatMap(({ member }) => member ?? []),
  );
  for (const scope of scopesOf(draft)) for (const name of [GROUP_NAME, GROUPS]) take(scope, name);

  for (const { node, member } of chosen) {
    if (!member) continue;
    const duties = dutiesOf(node, member, draft.nodes);
    const original = own?.find(({ name }) => name === usableName(member.group ?? ""));
    // A worker that its own group keeps free of ordinary pods stays so.
    const needed = original && node.role === "worker" ? [] : duties.map(dutyLabel);
    const kept = member.labels.filter((label) => node.role === "master" || label !== dutyLabel("master"));
    node.labels = [...new Set([...needed, ...kept])];
    const edits = member.group ? original?.edits : kubeletEdits(member);
    const fits = (group: Group): boolean =>
      isDeepStrictEqual(new Set(group.labels), new Set(node.labels)) &&
      isDeepStrictEqual(group.edits ?? [], edits ?? []);
    let group = [original ?? [], used, defined].flat().find(fits);
    if (!group) {
      const stem = original ? `${original.name}-lab` : `node-config-${duties.join("-")}`;
      const name = unusedName(stem, [...(own ?? []), ...used]);
      group = {
        ...structuredClone(original),
        name,
        labels: node.labels,
        ...(Object.keys(edits ?? []).length && { edits: structuredClone(edits) }),
      };
    }
    // The installer's group may have lost its name to one that was made here.
    if (!used.includes(group) && !own?.includes(group)) group.name = unusedName(group.name, used);
    if (!used.includes(group)) used.push(group);
    node.variables[GROUP_NAME] = group.name;
    if (member.group && node.host && usableName(member.group) !== group.name) {
      const why = member.group.endsWith("-crio") ? "runs Docker" : "has the labels that its work in the lab needs";
      draft.notes.changed(GROUP_NAME, `A node of ${member.group} is in ${group.name}, which ${why}.`);
    }
  }
  const isDefault = ({ name, labels, edits }: Group): boolean =>
    !edits && isDeepStrictEqual(new Set(labels), new Set(DEFAULT_GROUPS[name]?.map(dutyLabel)));
  if (own || !used.every(isDefault)) draft.shared[GROUPS] = [...new Set([...(own ?? []), ...used])];
}
