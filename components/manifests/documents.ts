/**
 * The documents of a YAML or JSON text, as `kubectl` reads them. This uses js-yaml since, like Kubernetes' parser, it
 * takes the later lines of a quoted text at any indent.
 */
import { type EventType, FAILSAFE_SCHEMA, loadAll, type State, Type, YAMLException } from "js-yaml";
import { isMap } from "../../common/leaves";

export interface Located {
  /** The line on which it starts. */
  line: number;
  content: unknown;
  /** For a List or a Template: the lines on which its `items` or its `objects` start. */
  childLines: number[];
}

/** The message continues "FILE:LINE ...", and never quotes the file, which may hold a password. */
export class ManifestError extends Error {
  constructor(
    message: string,
    public line?: number,
  ) {
    super(message);
  }
}

/** With every alias written out. */
const MOST_VALUES = 1_000_000;

function scalar(name: string, pattern: RegExp, construct: (text: string) => unknown): Type {
  const resolve = (text: string | null): boolean => pattern.test(text ?? "");
  return new Type(`tag:yaml.org,2002:${name}`, { kind: "scalar", resolve, construct });
}

function number(text: string): number {
  const digits = text.replace(/^[-+]|_/g, "").replace(/^0(?=[0-7]+$)/, "0o");
  return text.startsWith("-") ? -Number(digits) : Number(digits);
}

/** Kubernetes reads YAML 1.1, in which `yes` is true and `0644` is octal. But it leaves dates and `22:22` as text. */
const schema = FAILSAFE_SCHEMA.extend({
  implicit: [
    scalar("null", /^(~|null|Null|NULL|)$/, () => null),
    scalar("bool", /^([yYnN]|[yY]es|YES|[nN]o|NO|[tT]rue|TRUE|[fF]alse|FALSE|[oO]n|ON|[oO]ff|OFF)$/, (text) =>
      /^(y|yes|true|on)$/i.test(text),
    ),
    scalar("int", /^[-+]?(0b[01_]+|0o[0-7_]+|0x[\da-fA-F_]+|\d[\d_]*)$/, number),
    scalar("float", /^[-+]?(\.\d+|\d[\d_]*(\.[\d_]*)?)([eE][-+]?\d{1,2})?$/, number),
    scalar("merge", /^<<$/, (text) => text),
  ],
});

const NO_BREAK_SPACE = "has a no-break space where a plain one should be. Replace it.";
const MISPLACED_NO_BREAK_SPACE = /^ *(-|[\w.-]+:)?\u00a0/;

function syntaxError({ mark, reason }: YAMLException, lines: string[]): ManifestError {
  const at = (message: string, index: number): ManifestError => new ManifestError(message, index + 1);
  const causes: [RegExp, string][] = [
    [/^```/, "has a Markdown code fence. Remove it."],
    [MISPLACED_NO_BREAK_SPACE, NO_BREAK_SPACE],
    [/(^|[:-] )\s*\{[{%]/, "looks like a Helm or Jinja template. Render it first, and name the result."],
  ];
  for (const [pattern, message] of causes) {
    const index = lines.findIndex((line) => pattern.test(line));
    if (index >= 0) return at(message, index);
  }
  const index = Math.min(mark?.line ?? 0, lines.length - 1);
  if (reason.includes("tab characters")) return at("is indented with a tab. Use spaces.", index);
  return at("is not valid YAML. Check the indentation and the quotes on this line and the one before.", index);
}

/** The last of two equal keys counts, and published Templates rely on that. But a second kind would hide an object. */
function refuseSecondKind(lines: string[]): void {
  let hasKind = false;
  for (const [index, line] of lines.entries()) {
    if (/^---/.test(line)) hasKind = false;
    if (!/^kind:/.test(line)) continue;
    if (hasKind) throw new ManifestError("has a second kind. Put --- between two objects.", index + 1);
    hasKind = true;
  }
}

/** A copy without aliases. Throws for what the parser takes and no object has. */
function plainData(content: unknown, line: number): unknown {
  let values = 0;
  const check = (key: string, value: unknown): unknown => {
    // This is what the parser makes of an unquoted `{{ name }}`.
    if (key === "[object Object]") throw new YAMLException("");
    if (key.includes("\u00a0")) throw new ManifestError(`is an object that ${NO_BREAK_SPACE}`, line);
    if (++values > MOST_VALUES) throw new TypeError();
    return value;
  };
  try {
    return JSON.parse(JSON.stringify(content, check));
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw new ManifestError("has an alias inside its own anchor, or too many aliases. Write the values out.", line);
  }
}

export function readDocuments(text: string): Located[] {
  const lines = text.split(/\r\n?|\n/);
  const [starts, open] = [new Map<unknown, number>(), [] as number[]];
  const listener = (event: EventType, state: State): void => {
    if (event === "open") open.push(state.line + 1);
    else starts.set(state.result, open.pop() ?? 1);
  };
  const lineOf = (node: unknown): number => starts.get(node) ?? 1;
  try {
    const documents = loadAll(text, null, { schema, json: true, listener }).filter((each) => (each ?? null) !== null);
    refuseSecondKind(lines);
    return documents.map((content) => {
      const children = isMap(content) ? (content.objects ?? content.items) : [];
      const childLines = Array.isArray(children) ? children.map(lineOf) : [];
      return { line: lineOf(content), content: plainData(content, lineOf(content)), childLines };
    });
  } catch (error) {
    throw error instanceof YAMLException ? syntaxError(error, lines) : error;
  }
}
