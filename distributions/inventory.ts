import { Document, visit } from "yaml";
import type { Problem } from "../plan/errors";
import type { Node } from "../plan/plan";

/** YAML as Ansible reads it. Text that looks like a template is marked, so that it stays text. */
export function ansibleYaml(content: unknown): string {
  const document = new Document(content, { version: "1.1", aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, scalar) {
      if (typeof scalar.value === "string" && /\{[{%#]/.test(scalar.value)) {
        scalar.tag = "!unsafe";
        scalar.type = "QUOTE_DOUBLE";
      }
    },
  });
  return document.toString({ lineWidth: 0, directives: false });
}

/** An inventory group of these nodes, each with its own variables. */
export function group(nodes: Node[], variables: (node: Node) => object = () => ({})): object {
  return { hosts: Object.fromEntries(nodes.map((node) => [node.fqdn, variables(node)])) };
}

/** A switch as Ansible's `bool` filter reads it. */
export function isTrue(value: unknown): boolean {
  return /^(true|yes|on|1)$/i.test(String(value));
}

/** The message must not repeat the variable's value, which may be a password. */
export function variableProblem(name: string, message: string): Problem {
  return { key: `install.variables.${name}`, message };
}
