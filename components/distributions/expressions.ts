/** The variables that Ansible evaluates. The lab never does, so it cannot know the value of one that has Jinja in it. */
import { posix } from "node:path";
import { textsOf } from "../../common/leaves";
import { INVENTORY_FOLDER } from "../../common/playbook";
import type { Plan } from "../config/plan";

/** Ansible evaluates a text that has any of these. */
export const JINJA = /\{[{%#]/;

export function isExpression({ install }: Plan, name: string): boolean {
  return Object.hasOwn(install.expressions, name);
}

/** Whether only Ansible can tell this variable's value, or the given part of that value. */
export function isTemplated(plan: Plan, name: string, part: unknown = plan.install.variables[name]): boolean {
  return isExpression(plan, name) && textsOf(part).some((text) => JINJA.test(text));
}

/** The name in `install.files` that a text in this variable stands for, if it is a path in the inventory's folder. */
export function fileNameIn(plan: Plan, name: string, text: string): string | undefined {
  const path = isExpression(plan, name) ? text.replace(/^\{\{\s*inventory_dir\s*\}\}/, INVENTORY_FOLDER) : text;
  if (!path.startsWith(`${INVENTORY_FOLDER}/`) || isTemplated(plan, name, path)) return undefined;
  return posix.relative(INVENTORY_FOLDER, path);
}
