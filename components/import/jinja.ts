/** What a Jinja template would do, found by reading it. Nothing here evaluates one. */
import { leavesOf } from "../../common/leaves";
import { JINJA } from "../distributions/expressions";

export const RAW_BLOCK = /\{%-? ?raw ?-?%\}[^]*?\{%-? ?endraw ?-?%\}/g;
const STRING = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
const TAG = new RegExp(String.raw`\{\{(?:${STRING}|[^'"])*?\}\}|\{%(?:${STRING}|[^'"])*?%\}`, "g");
const TOKEN = new RegExp(String.raw`${STRING}|[A-Za-z_]\w*|\d+(?:\.\d+)?|==|\S`, "g");

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

const KEYWORDS = words("if elif else endif for endfor in is not and or true false none True False None loop");
const STATEMENTS = words("if elif else endif for endfor");

/** These filters and methods compute a value from their arguments, and do nothing else. */
const PURE = words(
  `abs b64decode b64encode basename bool capitalize combine count d default dict2items difference dirname first flatten
  float format from_json from_yaml get indent int intersect items items2dict join keys last length list lower mandatory
  max min quote range regex_replace regex_search replace reverse round sort split string strip sum ternary title to_json
  to_nice_json to_nice_yaml to_yaml trim union unique upper urlencode values startswith endswith version version_compare
  match search lib_utils_oo_dict_to_keqv_list`,
);

/** Through these, a template runs programs, fetches URLs, or reads files and the environment. */
const REACHING_OUT = words("lookup query q ansible_env");

/** Whether Ansible would have to evaluate this value. One raw block around all of a text makes it plain text. */
export function isTemplate(value: unknown): boolean {
  if (typeof value !== "string" || !JINJA.test(value)) return false;
  return value.match(RAW_BLOCK)?.[0] !== value.replace(/\n$/, "");
}

export function hasTemplate(value: unknown): boolean {
  return leavesOf(value).some((leaf) => isTemplate(leaf.value));
}

/** Marks text whose braces are no Jinja: what is `!unsafe`, a Go template, or a password with a `{%` in it. */
export function markPlainText(value: unknown, isUnsafe: boolean): unknown {
  if (typeof value !== "string" || !JINJA.test(value) || value.includes("endraw")) return value;
  const isPlain = isUnsafe || /\{\{-? ?[.$]/.test(value) || !/\}\}|%\}/.test(value);
  return isPlain ? `{% raw %}${value}{% endraw %}` : value;
}

export interface Reading {
  /** The variables that it refers to. A group of the inventory is given as `groups.NAME`. */
  references: string[];
  /** Whether it copes with a variable that is not defined. */
  hasFallback: boolean;
  /** What it does beyond computing a value. This continues "Its template ...". */
  danger?: string;
}

function dangerOf(tokens: string[], index: number): string | undefined {
  const [before = "", token = "", after] = [tokens[index - 1], tokens[index], tokens[index + 1]];
  const isName = /^[A-Za-z_]/.test(token);
  if (REACHING_OUT.has(token) && before !== ".") {
    return "has a lookup, or reads the environment, and so could run a program, fetch a URL or read a file";
  }
  const isCalled = before === "|" || (after === "(" && /^[\w)\]'"]/.test(token) && !KEYWORDS.has(token));
  const isStatement = index === 0 && token !== "";
  const hidesCode = isName ? token.includes("__") : /^['"].*(__|[{}]|\\[xuU0N])/s.test(token);
  if (hidesCode || (isCalled && !PURE.has(token)) || (isStatement && !STATEMENTS.has(token))) {
    return "has a filter, a call or a statement that is not known to be harmless";
  }
  return undefined;
}

/** The tokens of a tag. The first is a statement's word, or empty in an expression. */
function tokensOf(tag: string): string[] {
  const tokens = tag.slice(2, -2).replace(/^[-+]/, "").match(TOKEN) ?? [];
  return tag.startsWith("{{") ? ["", ...tokens] : tokens;
}

function referenceAt(tokens: string[], index: number): string | undefined {
  const [before = "", token = "", after] = [tokens[index - 1], tokens[index], tokens[index + 1]];
  const isTest = before === "is" || (before === "not" && tokens[index - 2] === "is");
  if (!/^[A-Za-z_]/.test(token) || KEYWORDS.has(token) || isTest) return undefined;
  if (before === "." || before === "|" || after === "(" || after === "=") return undefined;
  return token === "groups" ? `groups.${tokens[index + 2]?.replace(/['"]/g, "")}` : token;
}

export function readTemplate(template: string): Reading {
  const text = template.replace(RAW_BLOCK, "");
  const tags = (text.match(TAG) ?? []).map(tokensOf);
  const loopVariables = tags.flatMap((tokens) => (tokens[0] === "for" ? tokens.slice(1, tokens.indexOf("in")) : []));
  const each = (read: typeof dangerOf): string[] =>
    tags.flatMap((tokens) => tokens.flatMap((_token, index) => read(tokens, index) ?? []));
  // A comment or a header could make Jinja see other tags than we do.
  const isUnclear = JINJA.test(text.replace(TAG, "")) || text.startsWith("#jinja2:");
  const hasRawInside = text !== template && tags.length > 0;
  return {
    references: [...new Set(each(referenceAt))].filter((name) => !loopVariables.includes(name)),
    hasFallback: tags.flat().some((token) => ["default", "d", "defined", "undefined"].includes(token)),
    danger:
      each(dangerOf).sort().at(-1) ?? (isUnclear || hasRawInside ? "has marks that import cannot follow" : undefined),
  };
}

/** The variables that the templates in a value refer to. */
export function referencesIn(value: unknown): string[] {
  return leavesOf(value).flatMap((leaf) => (isTemplate(leaf.value) ? readTemplate(String(leaf.value)).references : []));
}
