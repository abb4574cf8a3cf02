/**
 * A YAML or JSON file of an inventory. This uses js-yaml where the rest of the program uses `yaml`: like Ansible's
 * parser, it takes lines between brackets at any indent, which real inventories rely on.
 */
import { type EventType, load, type State, YAMLException } from "js-yaml";
import { UsageError } from "../../../common/errors";
import { parseJson } from "../../../common/json";
import { isMap } from "../../../common/leaves";
import type { Variable, VariableMap } from "./draft";
import { MIB, MOST_DEPTH, MOST_MERGED_KEYS, MOST_MIB_OF_A_HOST } from "./limits";
import { ansibleJson, ansibleYaml, Encrypted, Unsafe } from "./yaml-schema";

/** What the library makes of a map that stands as a key, as in an unquoted `{{ name }}`. */
const MAP_AS_KEY = "[object Object]";

/** A map of the file, as opposed to a list or a tagged text. */
export function isYamlMap(value: unknown): value is Record<string, unknown> {
  return isMap(value) && !(value instanceof Unsafe) && !(value instanceof Encrypted);
}

/** The library's own messages quote the file, which may hold a password. */
function adviceFor(reason: string): string {
  if (reason.includes("single document")) return "Keep one document in the file.";
  if (reason.includes("tab characters")) return "Indent with spaces, not tabs.";
  if (/\btag\b/.test(reason)) return "Quote text that starts with !. Ansible's tags, !unsafe and !vault, go on text.";
  if (reason.includes("alias")) return "Quote text that starts with *, or put its anchor before it.";
  if (/nesting|merge/i.test(reason)) return "Nest less deeply, and give << only a few maps.";
  return "Check the indent, the brackets and the quotes there and on the line before.";
}

export class YamlFile {
  readonly content: unknown;
  private readonly lines = new Map<unknown, number>();
  private readonly openLines: number[] = [];
  /** Each map and list is converted once, however many aliases name it. */
  private readonly converted = new Map<unknown, Variable>();

  constructor(
    private readonly text: string,
    readonly file: string,
  ) {
    const misplaced = /^[ ]*(?:-|[\w.-]+:)?\u00a0/m.exec(text);
    if (misplaced) {
      const line = text.slice(0, misplaced.index).split("\n").length;
      throw new UsageError(`${file}, line ${line}, has a no-break space, which YAML takes for a letter. Retype it.`);
    }
    const schema = parseJson(text) === undefined ? ansibleYaml : ansibleJson;
    // With `json`, the last of two equal keys counts, as in Ansible.
    const options = { schema, json: true, maxTotalMergeKeys: MOST_MERGED_KEYS, listener: this.note.bind(this) };
    try {
      this.content = load(text, options);
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const place = error.mark ? `${file}, line ${error.mark.line + 1},` : file;
      throw new UsageError(`${place} is not valid YAML. ${adviceFor(error.reason)}`);
    }
  }

  /** Where a map, a list or a tagged text starts, in a form that can start a sentence. */
  placeOf(node: unknown): string {
    const line = this.lines.get(node);
    return line ? `${this.file}, line ${line},` : this.file;
  }

  variables(map: Record<string, unknown>): VariableMap {
    return new Map(Object.entries(map).map(([name, node]) => [name, this.variable(node, name, 0)]));
  }

  private note(event: EventType, state: State): void {
    if (event === "open") {
      this.openLines.push(state.line + 1);
      return;
    }
    const line = this.openLines.pop() ?? 1;
    if (state.kind === "scalar" && state.position > this.text.length)
      state.result = this.withoutAddedBreak(state.result);
    const node: unknown = state.result;
    if (typeof node !== "object" || node === null || this.lines.has(node)) return;
    this.lines.set(node, line);
    if (Object.hasOwn(node, MAP_AS_KEY)) {
      throw new UsageError(`${this.placeOf(node)} is not valid YAML. Quote a value that starts with {{.`);
    }
  }

  /** The library adds a line break to a block of text that the file's end cuts off, and Ansible does not. */
  private withoutAddedBreak(node: unknown): unknown {
    if (node instanceof Unsafe) return new Unsafe(String(this.withoutAddedBreak(node.text)));
    const lastLine = this.text.slice(this.text.lastIndexOf("\n") + 1).trimStart();
    const isCutOff = typeof node === "string" && lastLine !== "" && node.endsWith(`${lastLine}\n`);
    return isCutOff ? node.slice(0, -1) : node;
  }

  private variable(node: unknown, name: string, depth: number): Variable {
    if (typeof node !== "object" || node === null) return { value: node, unsafe: false, size: String(node).length + 1 };
    const variable = this.converted.get(node) ?? this.convert(node, name, depth);
    this.converted.set(node, variable);
    if (variable.size > MOST_MIB_OF_A_HOST * MIB) {
      throw new UsageError(
        `${this.placeOf(node)} takes ${name} over the limit of ${MOST_MIB_OF_A_HOST} MiB, ` +
          "once its aliases are written out. Use fewer of them.",
      );
    }
    return variable;
  }

  /** JSON has no tags, so there Ansible marks a value with a key of its own. */
  private convert(node: object, name: string, depth: number): Variable {
    if (node instanceof Encrypted || "__ansible_vault" in node) {
      throw new UsageError(
        `${this.placeOf(node)} has a value of ${name} that is encrypted with Ansible Vault. ` +
          "In a private copy of the inventory, put a value for the lab in its place, and import the copy.",
      );
    }
    if (depth > MOST_DEPTH) {
      throw new UsageError(
        `${this.placeOf(node)} nests ${name} more than ${MOST_DEPTH} deep. Look for an alias inside its own anchor.`,
      );
    }
    if (node instanceof Unsafe) return { value: node.text, unsafe: true, size: node.text.length + 1 };
    if ("__ansible_unsafe" in node) return { ...this.variable(node.__ansible_unsafe, name, depth + 1), unsafe: true };
    const parts = Object.entries(node).map(([key, child]) => ({ key, ...this.variable(child, name, depth + 1) }));
    return {
      value: Array.isArray(node)
        ? parts.map(({ value }) => value)
        : Object.fromEntries(parts.map(({ key, value }) => [key, value])),
      unsafe: parts.some(({ unsafe }) => unsafe),
      size: parts.reduce((sum, { key, size }) => sum + key.length + size, 1),
    };
  }
}
