/** The text of the stack file. */
import { Document, visit } from "yaml";
import { NAMESPACE, type RawConfig } from "../config/schema";
import { readUnquoted } from "../config/yaml-scalar";

/** JSON leaves these as they are, and Pulumi's parser refuses them or takes them for something else. */
const ESCAPED = /[\x7f-\xa0\u2028\u2029\ufeff\ufffe\uffff]/g;

function needsQuotes(text: string): boolean {
  const isPem = /^-----BEGIN [\w \n+/=-]+-----\n?$/.test(text);
  const { value, mistakenFor } = readUnquoted(text);
  return !isPem && (value !== text || mistakenFor !== undefined || /[^ -~]|^(<<|=)$/.test(text));
}

/** `comments` must be printable, each on one line. */
export function stackText(config: RawConfig, comments: string[], encryptionsalt?: string): string {
  const prefixed = Object.entries(config).map(([key, value]) => [`${NAMESPACE}:${key}`, value]);
  const content = { encryptionsalt, config: Object.fromEntries(prefixed) as unknown };
  const document = new Document(content, { aliasDuplicateObjects: false, compat: "yaml-1.1" });
  visit(document, {
    Scalar(_key, scalar) {
      if (typeof scalar.value === "string" && needsQuotes(scalar.value)) scalar.type = "QUOTE_DOUBLE";
    },
  });
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const body = document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }).replace(ESCAPED, escape);
  return comments.map((line) => `# ${line}`.trimEnd() + "\n").join("") + body;
}
