import type { Problem } from "../../common/errors";
import type { Config } from "./schema";
import { templatesIn } from "./templates";

/** What is wrong with how the variables are written, whatever they mean. */
export function variableTextProblems({ install, nodes }: Config): Problem[] {
  const texts = {
    "install.variables": install.variables,
    ...Object.fromEntries(
      Object.entries(nodes).map(([name, node]) => [`nodes.${name}.variables`, node.variables ?? {}]),
    ),
  };
  const problems: Problem[] = [];
  for (const [section, variables] of Object.entries({ ...texts, "install.expressions": install.expressions })) {
    for (const name of Object.keys(variables).filter((each) => !/^[A-Za-z_]\w*$/.test(each))) {
      const message = "is not an Ansible variable name. Use letters, digits and underscores.";
      problems.push({ key: `${section}.${name}`, message });
    }
  }
  const message =
    "looks like a Jinja template, which the installer would get as plain text. Move the variable to " +
    "install.expressions, or put {% raw %} and {% endraw %} around all of this text to keep the braces.";
  for (const [section, variables] of Object.entries(texts)) {
    for (const key of templatesIn(variables, section)) problems.push({ key, message });
  }
  for (const name of Object.keys(install.expressions).filter((each) => Object.hasOwn(install.variables, each))) {
    problems.push({ key: `install.expressions.${name}`, message: "is in install.variables too. Remove one." });
  }
  return problems;
}
