import { Document, isPair, visit } from "yaml";
import type { Problem } from "../../common/errors";
import type { Node } from "../../common/node";
import { JINJA } from "./expressions";

export { isTrue } from "../config/values";

/** Ansible's parser refuses these, or takes them for line breaks. */
const ESCAPED = /[\x7f-\x9f\u2028\u2029\ufffe\uffff]/g;

/**
 * YAML as Ansible reads it. Text that looks like a template is marked, so that it stays text, except in the group
 * variables that `expressions` has the names of.
 */
export function ansibleYaml(content: unknown, expressions: object = {}): string {
  const document = new Document(content, { version: "1.1", aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, scalar, ancestors) {
      const text = scalar.value;
      if (typeof text !== "string") return;
      const keys = ancestors.filter(isPair).map(({ key }) => String(key));
      const [section, name = ""] = keys.slice(keys.findIndex((key) => key === "vars" || key === "hosts"));
      const isEvaluated = section === "vars" && Object.hasOwn(expressions, name);
      // Left plain, << and = are types of their own there. A block of white space alone loses some.
      if ((JINJA.test(text) && !isEvaluated) || text === "<<") scalar.tag = "!unsafe";
      if (scalar.tag || /^(=|\s+)$/.test(text) || text.match(ESCAPED)) scalar.type = "QUOTE_DOUBLE";
    },
  });
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return document.toString({ lineWidth: 0, directives: false }).replace(ESCAPED, escape);
}

/** An inventory group of these nodes, each with its own variables. */
export function group(nodes: Node[], variables: (node: Node) => object = () => ({})): object {
  return { hosts: Object.fromEntries(nodes.map((node) => [node.fqdn, variables(node)])) };
}

/** The message must not repeat the variable's value, which may be a password. */
export function variableProblem(name: string, message: string): Problem {
  return { key: `install.variables.${name}`, message };
}
