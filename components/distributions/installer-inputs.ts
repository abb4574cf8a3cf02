/** What the user gives the installer beside the inventory's variables. A lab that has none of it gets none of these. */
import { digest } from "../../common/digest";
import { isControlPlane, type Node } from "../../common/node";
import { INVENTORY_FOLDER, type PlaybookRun } from "../../common/playbook";
import { withVariables } from "../../common/shell";
import { installFilesOf } from "../config/install-files";
import type { Plan } from "../config/plan";
import { fileNameIn } from "./expressions";
import { guestScript } from "./scripts";

function filesScript(files: Map<string, Buffer>): string {
  const CONTENTS = [...files.values()].map((content) => content.toString("base64"));
  const variables = { FOLDER: INVENTORY_FOLDER, NAMES: [...files.keys()], CONTENTS };
  return withVariables(variables, guestScript("installer-files.sh"));
}

/** Scripts for the first master that put the user's files beside the inventory, and take them away. */
export function installerFileScripts(plan: Plan): { script: string; undo: string } | undefined {
  const { files } = installFilesOf(plan);
  return files.size ? { script: filesScript(files), undo: filesScript(new Map()) } : undefined;
}

/** `variables` are those that the installer gets. A file whose variable the lab keeps from it is not read by it. */
function filesDigest(plan: Plan, variables: Record<string, unknown>): string | undefined {
  const { files } = installFilesOf(plan);
  const withheld = Object.entries(plan.install.variables)
    .filter(([name]) => !Object.hasOwn(variables, name))
    .map(([name, value]) => fileNameIn(plan, name, String(value)));
  const read = [...files].filter(([name]) => !withheld.includes(name));
  if (!read.length) return undefined;
  return digest(Object.fromEntries(read.map(([name, content]) => [name, content.toString("base64")])));
}

export function hostVariablesOf(plan: Plan, nodes: Node[]): PlaybookRun["hostVariables"] {
  const own = Object.entries(plan.nodeVariables).filter(([name]) => nodes.some((node) => node.name === name));
  return own.length ? Object.fromEntries(own) : undefined;
}

/** The inputs whose change runs the installer again, as a change of `variables` does. */
export function furtherInputs(
  plan: Plan,
  variables: Record<string, unknown>,
): Pick<PlaybookRun, "files" | "expressions" | "hostVariables"> {
  const expressions = Object.keys(plan.install.expressions).filter((name) => Object.hasOwn(variables, name));
  const controlPlane = plan.nodes.filter(({ role }) => isControlPlane(role));
  return {
    files: filesDigest(plan, variables),
    expressions: expressions.length ? expressions.sort() : undefined,
    hostVariables: hostVariablesOf(plan, controlPlane),
  };
}

/** A hash that changes whenever the installer has to run again. */
export function installDigest(plan: Plan, variables: Record<string, unknown>): string {
  const further = Object.values(furtherInputs(plan, variables)).filter(Boolean);
  return digest(further.length ? [variables, ...further] : variables);
}
