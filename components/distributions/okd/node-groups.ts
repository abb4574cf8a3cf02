/** The installer's node groups, which give nodes their labels. */
import type { Problem } from "../../../common/errors";
import { isMap } from "../../../common/leaves";
import type { Node } from "../../../common/node";
import { membersOf, type Plan } from "../../config/plan";
import { variableProblem } from "../inventory";
import { duties, nodeGroup, shapeProblem } from "./shape";
import { forInstaller } from "./variables";

export const roleLabel = (role: string): string => `node-role.kubernetes.io/${role}=true`;

/** From roles/openshift_facts/defaults/main.yml. Each has a twin for CRI-O. */
export const DEFAULT_GROUPS: Record<string, ("master" | "infra" | "compute")[]> = {
  "node-config-master": ["master"],
  "node-config-infra": ["infra"],
  "node-config-compute": ["compute"],
  "node-config-master-infra": ["master", "infra"],
  "node-config-all-in-one": ["master", "infra", "compute"],
};

/** Labels by group. Undefined where the user's list is not one that the installer takes. */
export function groupsOf(plan: Plan): Map<string, string[]> | undefined {
  const given = plan.install.variables.openshift_node_groups;
  const groups = new Map<string, string[]>();
  if (given === undefined) {
    for (const [name, roles] of Object.entries(DEFAULT_GROUPS)) {
      for (const ending of ["", "-crio"]) groups.set(name + ending, roles.map(roleLabel));
    }
    return groups;
  }
  if (!Array.isArray(given)) return undefined;
  for (const group of given) {
    if (!isMap(group) || typeof group.name !== "string" || !Array.isArray(group.labels)) return undefined;
    if (groups.has(group.name)) return undefined;
    groups.set(group.name, group.labels.map(String));
  }
  return groups;
}

function usesCrio(node: Node): boolean {
  return node.group?.endsWith("-crio") ?? false;
}

/** A node's own variables in the inventory. A group for CRI-O only points the kubelet at it, and installs nothing. */
export function hostVariables(plan: Plan, node: Node): Record<string, unknown> {
  return {
    openshift_node_group_name: nodeGroup(plan, node),
    ...(usesCrio(node) && { openshift_use_crio: true }),
    ...forInstaller(plan, plan.nodeVariables[node.name] ?? {}),
  };
}

const groupKey = (node: Node): string => `nodes.${node.name}.variables.openshift_node_group_name`;

export function groupWarnings(plan: Plan): Problem[] {
  const message = "runs this node's pods with CRI-O, which gets no preloaded images. The node must reach quay.io.";
  return plan.nodes.filter(usesCrio).map((node) => ({ key: groupKey(node), message }));
}

function memberProblem(plan: Plan, node: Node, groups: Map<string, string[]>): Problem | undefined {
  const labels = groups.get(nodeGroup(plan, node));
  const problem = (ofName: string, ofList: string): Problem =>
    node.group ? { key: groupKey(node), message: ofName } : variableProblem("openshift_node_groups", ofList);
  if (!labels) {
    return problem(
      "names no node group. Use one such as node-config-compute, or define it in install.variables.openshift_node_groups.",
      `lacks the group ${nodeGroup(plan, node)}, which ${node.name} is in. Add it, or name one of yours in ${groupKey(node)}.`,
    );
  }
  const has = duties(plan, node);
  const needed = (["master", "infra"] as const).filter((duty) => has[duty]).map(roleLabel);
  const missing = needed.find((label) => !labels.includes(label));
  if (missing) {
    return problem(
      `names a group without the label ${missing}, which this node's work needs. Choose another, or add the label.`,
      `lacks the label ${missing} in ${nodeGroup(plan, node)}, which ${node.name} needs. Add it.`,
    );
  }
  if (node.group && !has.master && labels.includes(roleLabel("master"))) {
    return { key: groupKey(node), message: "names a group of masters. Choose another, or set role: master." };
  }
  if (has.master && usesCrio(node)) {
    return { key: groupKey(node), message: "names a group for CRI-O, but a master runs Docker. Leave out -crio." };
  }
  return undefined;
}

export function groupProblems(plan: Plan): Problem[] {
  // Such a shape has nodes with duties that no group is for.
  if (shapeProblem(plan)) return [];
  const groups = groupsOf(plan);
  if (!groups) {
    const message = "must be a list of groups, each with its own name and a list of labels.";
    return [variableProblem("openshift_node_groups", message)];
  }
  const ofMembers = membersOf(plan).flatMap((node) => memberProblem(plan, node, groups) ?? []);
  const ofBalancers = plan.nodes
    .filter(({ role, group }) => role === "lb" && group)
    .map((node) => ({ key: groupKey(node), message: "is for the cluster's nodes, not its load balancer. Remove it." }));
  return [...ofBalancers, ...ofMembers];
}
