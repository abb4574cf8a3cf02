/**
 * Reads the fields of an Ansible result in any of its output formats. No parser would do: a pasted result is usually cut
 * off, wrapped or without its indentation.
 */
import { basename } from "node:path";
import { hideSecrets, redact } from "../../common/redact";
import { linesThatMatter, shorten } from "./message";

export interface Result {
  /** The few lines that say what went wrong, without secrets. It is empty if the result does not say. */
  message: string;
  isAssertion: boolean;
  /** How often the task was tried. */
  attempts: number;
  /** Whether a signal or a lost connection ended the task's program. */
  wasCutOff: boolean;
  ranCommand: boolean;
}

type Field = [name: string, value: string];

const WANTED = "msg|reason|censored|assertion|(?:module_)?std(?:err|out)(?:_lines)?|results|cmd|rc|attempts";
const STRING = String.raw`"(?:[^"\\]|\\[^])*"?|u?'(?:[^'\\]|\\[^])*'?`;
const JSON_FIELD = new RegExp(
  String.raw`["'](?<name>${WANTED})["']: {0,4}(?<value>${STRING}|-?\d+|\[(?:\s*(?:${STRING}),?)+)` +
    String.raw`|"OpenShiftCheckException", (?<reason>${STRING})|"(?<check>\w+)": ?\{\s*"(?:changed|failed)"`,
  "g",
);
const CHECKS_FAILED = "One or more checks failed";
const ESCAPES: Record<string, string> = { n: "\n", r: "\n", t: " " };

function unquote(literal: string): string {
  const inside = literal.replace(/^u?(["'])([^]*?)\1?$/, "$2");
  // Where line breaks are written as \n, the real ones come from the width of a terminal.
  const whole = inside.includes("\\n") ? inside.replaceAll("\n", "") : inside;
  return whole.replace(/\\{1,8}(u[\da-f]{4}|[nrt"'])/g, (_, code: string) =>
    code.length > 1 ? String.fromCharCode(parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
  );
}

/** The fields of JSON or of a Python dictionary, at any depth. A health check's message gets the check's name. */
function jsonFields(text: string): Field[] {
  const hasChecks = text.includes('"checks":');
  const fields: Field[] = [];
  let label = "";
  for (const { groups = {} } of text.matchAll(JSON_FIELD)) {
    const { check, reason, name = "msg", value = reason ?? "" } = groups;
    if (check) {
      label = hasChecks ? `check "${check}":\n` : "";
      continue;
    }
    const said = value.match(new RegExp(STRING, "g"))?.map(unquote).join("\n") ?? value;
    fields.push([name, name === "msg" && !said.startsWith(CHECKS_FAILED) ? label + said : said]);
    if (name === "msg" && !reason) label = "";
  }
  return fields;
}

const OTHER_KEYS = String.raw`changed|delta|start|end|failed\w*(?!: \[)|item|invocation|ansible_\w+|evaluated_to|unreachable|returncode|state|exception`;
const HEADING = new RegExp(
  String.raw`^\s*(${WANTED}|${OTHER_KEYS}|message|details):(?: +|$)(?:[|>][\d+-]*$)?(.*)`,
  "i",
);

/** The fields of the `yaml` and `debug` callbacks, and of the failure summary. */
function headedFields(text: string): Field[] {
  const fields: Field[] = [];
  let end: RegExp | undefined;
  for (const line of text.split("\n")) {
    const [, name, rest = ""] = HEADING.exec(line) ?? [];
    const last = fields.at(-1);
    if (name) {
      fields.push([name.toLowerCase().replace(/message|details/, "msg"), rest]);
      // A YAML field ends at any key beside it. A block has no end of its own, and an inventory often follows it.
      end = /^ {2}[a-z]/.test(line) ? /^ {2}\w+:( |$)/ : /^\s*\[[\w:]+\]\s*$/;
    } else if (end?.test(line)) fields.push(["other", ""]);
    else if (last) last[1] += `\n${line}`;
  }
  return fields.flatMap(([name, text]): Field[] => {
    const value = text.trim();
    if (/^(\{u?'|\[\]$)/.test(value)) return [];
    if (/^(["'])[^]*\1$/.test(value)) return [[name, unquote(value).replaceAll("''", "'")]];
    return name.endsWith("_lines") ? [] : [[name, value.replace(/^- /, "")]];
  });
}

/** What Ansible says when the reason is in another field. */
const SAYS_NOTHING =
  /^(non-zero return code|MODULE FAILURE.*|All items completed|One or more items failed|\(no error message\)|Assertion failed)$/s;

/** The rest of a command is left out, since it may hold a password. */
function exitOfCommand([command]: string[], [status]: string[]): string[] {
  const program = command?.match(/[\w./-]+/)?.[0];
  return program && status ? [`The command (${basename(program)} …) ended with status ${status}.`] : [];
}

export function readResult(result: string): Result {
  // A known secret is hidden first, since its backslashes may look like escapes.
  const text = hideSecrets(result);
  const fields = [...jsonFields(text), ...headedFields(text)];
  const values = (pattern: RegExp): string[] => fields.flatMap(([name, value]) => (pattern.test(name) ? value : []));
  const lines = (pattern: RegExp): string[] =>
    values(pattern).flatMap((value) => (SAYS_NOTHING.test(value) ? [] : linesThatMatter(redact(value))));
  // Each list of lines repeats the field before it, and helps only if that was cut off.
  const stream = (name: string): string[] =>
    [lines(new RegExp(`${name}$`)), lines(new RegExp(`${name}_lines`))].find(({ length }) => length) ?? [];

  const said = lines(/msg|reason|censored/);
  const errors = stream("stderr");
  const printed = errors.length ? errors : said.length ? [] : stream("stdout");
  const choices = [
    [...said.filter((line) => line === CHECKS_FAILED), ...said, ...printed],
    values(/assertion/).map((condition) => `This is not true: ${redact(condition)}`),
    lines(/results/),
    exitOfCommand(values(/cmd/), values(/rc/)),
    fields.length
      ? values(/msg/)
          .filter(Boolean)
          .slice(0, 1)
          .map((said) => shorten(redact(said)))
      : linesThatMatter(redact(text.replace(/^.*?(=>|>>|\]:?(?: =>)?) *(\{[^]*|\(item=[^]*|$)?/m, ""))),
  ];
  const lostConnection = /connection to \S{1,253} closed/i.test(text) && !said.length && !printed.length;
  return {
    message: [...new Set(choices.find(({ length }) => length))].slice(0, 30).join("\n"),
    isAssertion: values(/assertion/).length > 0,
    attempts: Number(values(/attempts/)[0] ?? 1),
    wasCutOff: values(/rc/).some((status) => /^(-\d+|124|137|143)$/.test(status)) || lostConnection,
    ranCommand: values(/rc|cmd/).length > 0 || values(/msg/).includes("non-zero return code"),
  };
}

const KEPT_CHARACTERS = 64 * 1024;

/** The text of a result of any length, of which the start and the end are kept. */
export class ResultText {
  private start = "";
  private end = "";

  add(text: string): this {
    const room = Math.max(0, KEPT_CHARACTERS - this.start.length);
    this.start += text.slice(0, room);
    this.end += text.slice(room);
    if (this.end.length > 2 * KEPT_CHARACTERS) this.end = this.end.slice(-KEPT_CHARACTERS);
    return this;
  }

  read(): Result {
    return readResult(this.start + this.end);
  }
}
