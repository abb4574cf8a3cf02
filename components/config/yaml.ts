/** YAML as Pulumi reads it, with a list of the places where Pulumi would not keep what was typed. */
import { type Alias, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import type { Node, Scalar, YAMLError, YAMLMap } from "yaml";
import { digest } from "../../common/digest";
import { UsageError } from "../../common/errors";
import { readUnquoted } from "./yaml-scalar";

/** The message continues a sentence that starts with the key. It never has the value, which may be a password. */
interface Misreading {
  path: string[];
  line: number;
  message: string;
  /** Whether it is about a number, which JSON.parse changes too. */
  ofNumber: boolean;
}

export interface Yaml {
  /** An encrypted value comes out as `[secret HASH]`, after its encrypted form. */
  content: unknown;
  misreadings: Misreading[];
  /** By how many characters the encrypted values are longer than what stands in for them. */
  encryptedLength: number;
}

const MOST_DEPTH = 50;
/** With every alias written out. A file of 1 MiB without aliases stays below it. */
const MOST_CHARACTERS = 2 ** 21;
const NO_BREAK_SPACE = "A no-break space stands where a plain one should";
/** YAML takes it for a letter, so here it would silently join a key to its value, or stay part of either. */
const MISPLACED_NO_BREAK_SPACE = /^-?\u00a0|:\u00a0|\u00a0(#|$)/;
const HARMLESS_TAGS = ["str", "map", "seq"].map((name) => `tag:yaml.org,2002:${name}`);

/** The library's other messages quote the file, which may hold a password. */
function reasonOf({ code, message }: YAMLError, line: string): string {
  // Both come with text that was copied from a web page.
  if (line.includes("\u00a0")) return NO_BREAK_SPACE;
  if (line.startsWith("```")) return "A Markdown code fence stands";
  if (/INDENT|IMPLICIT_KEY|MISSING_CHAR|BLOCK_IN_FLOW/.test(code)) return message;
  if (code === "MULTIPLE_DOCS") return "A second document starts";
  if (code === "BAD_DQ_ESCAPE") return "A backslash needs single quotes, or a second backslash,";
  return "Something is out of place, or needs quotes,";
}

/** Whether one of the blank lines that follow this place has spaces in it. */
function endsInSpaces(text: string, place: number): boolean {
  const [blank = ""] = /^[ \t\n]*(\n|$)/.exec(text.slice(place)) ?? [];
  return blank.includes("\n ");
}

class Reader {
  private readonly lines = new LineCounter();
  private readonly targets = new Map<Alias, Node | undefined>();
  private readonly result: Yaml = { content: null, misreadings: [], encryptedLength: 0 };
  private characters = 0;
  private depth = 0;

  constructor(
    private readonly text: string,
    private readonly file: string,
    private readonly isText: (path: string[]) => boolean,
  ) {}

  read(): Yaml {
    // The library's own checks for repeated keys and its search for anchors take quadratic time.
    const options = { schema: "failsafe", uniqueKeys: false, prettyErrors: false, lineCounter: this.lines };
    const document = parseDocument(this.text, options);
    const [error] = document.errors;
    if (error) {
      const line = this.text.split("\n")[this.lines.linePos(error.pos[0]).line - 1] ?? "";
      throw this.invalid(error.pos[0], reasonOf(error, line));
    }
    const anchors = new Map<string, Node>();
    visit(document, {
      Node: (_key, node, ancestors) => {
        if (ancestors.length > 2 * MOST_DEPTH) throw this.tooDeep(node);
        if (isAlias(node)) this.targets.set(node, anchors.get(node.source));
        else if (node.anchor) anchors.set(node.anchor, node);
      },
    });
    this.result.content = this.value(document.contents, [], false);
    return this.result;
  }

  private invalid(place: number | Node, reason: string): UsageError {
    const { line, col } = this.lines.linePos(typeof place === "number" ? place : (place.range?.[0] ?? 0));
    return new UsageError(
      `${this.file} is not valid YAML: ${reason} at line ${line}, column ${col}. Correct it there.`,
    );
  }

  private tooDeep(node: Node): UsageError {
    return this.invalid(node, `It is nested more than ${MOST_DEPTH} deep, or an alias is inside its own anchor,`);
  }

  private misread(node: Node, path: string[], message: string, ofNumber = false): void {
    this.result.misreadings.push({ path, line: this.lines.linePos(node.range?.[0] ?? 0).line, message, ofNumber });
  }

  private value(node: unknown, path: string[], inFlow: boolean): unknown {
    if (!isNode(node)) return null;
    this.characters += 1 + (isScalar(node) ? String(node.value).length : 0);
    if (this.characters > MOST_CHARACTERS) {
      throw new UsageError(`${this.file} is over 2 MiB once its aliases are written out. Use fewer of them.`);
    }
    if (++this.depth > MOST_DEPTH) throw this.tooDeep(node);
    const value = this.valueOfKind(node, path, inFlow);
    this.depth--;
    return value;
  }

  private valueOfKind(node: Node, path: string[], inFlow: boolean): unknown {
    if (isAlias(node)) {
      const target = this.targets.get(node);
      if (!target) throw this.invalid(node, "Text that starts with * needs quotes, or an anchor before it,");
      return this.value(target, path, false);
    }
    if (node.anchor && !/^[\w-]+$/.test(node.anchor)) {
      const reason = "An anchor's name has only letters, digits, _ and -, and text with & first needs quotes,";
      throw this.invalid(node, reason);
    }
    if (node.tag && !HARMLESS_TAGS.includes(node.tag)) {
      this.misread(node, path, "starts with a YAML tag (!), which Pulumi does not keep. Remove the tag, or quote it.");
    }
    if (isScalar(node)) return this.scalar(node, path, inFlow);
    if (this.isText(path) && node.flow && !(isMap(node) && node.has("secure"))) {
      this.misread(node, path, "starts with a bracket, so it is not read as text. Please quote it.");
      return "";
    }
    if (isSeq(node)) return node.items.map((item, index) => this.value(item, [...path, `${index}`], !!node.flow));
    return this.map(node, path);
  }

  private scalar(node: Scalar, path: string[], inFlow: boolean): unknown {
    const text = String(node.value ?? "");
    if (node.type !== "PLAIN") return this.quoted(node, path);
    if (MISPLACED_NO_BREAK_SPACE.test(text)) throw this.invalid(node, NO_BREAK_SPACE);
    if (inFlow && /^:|\?/.test(text)) {
      const message = "has a ? or starts with :, where Pulumi ends a value between brackets. Please quote it.";
      this.misread(node, path, message);
    }
    if (node.tag) return text;
    const { value, mistakenFor } = readUnquoted(text);
    if (mistakenFor === "a number") {
      const advice = "For text, quote it. For a number, write it in its shortest decimal form.";
      this.misread(node, path, `would be read as a number, and not as it is typed. ${advice}`, true);
    } else if (mistakenFor || (this.isText(path) && value !== null && String(value) !== text)) {
      const kind = mistakenFor ?? "a switch";
      this.misread(node, path, `would be read as ${kind}, and not as it is typed. Please quote it.`);
    }
    return value;
  }

  /** Text in quotes or in a block. */
  private quoted(node: Scalar, path: string[]): string {
    let text = String(node.value);
    const typed = this.text.slice(node.range?.[0], node.range?.[1]);
    // The library adds a line break to a block that the file's end cuts off, and Pulumi does not.
    const lastLine = typed.slice(typed.lastIndexOf("\n") + 1);
    const cutOff = /[^ ]/.test(lastLine) || (lastLine !== "" && /\n +\n$/.test(text));
    if (node.type?.startsWith("BLOCK") && cutOff) text = text.replace(/\n$/, "");
    const statesIndent = /^[|>][-+]?\d/.test(typed);
    const withIndent = statesIndent && endsInSpaces(this.text, (node.range?.[0] ?? 0) + typed.trimEnd().length);
    if (withIndent || (node.type === "QUOTE_DOUBLE" && /\\\n[ \t]*\n/.test(typed))) {
      this.misread(node, path, "has a blank line that YAML parsers read differently. Remove that line.");
    }
    if (node.type === "QUOTE_DOUBLE" && /\\(\/|u[dD][89a-fA-F])/.test(typed.replaceAll("\\\\", ""))) {
      this.misread(node, path, "has an escape from JSON that Pulumi does not know. Write the character itself.");
    }
    // Pulumi writes the YAML out and reads it again, which such a block does not survive.
    if (/^[\t\n\u2028\u2029]/.test(text) && text.includes("\n")) {
      this.misread(node, path, "starts with an empty line or a tab, which Pulumi does not keep. Remove that.");
    }
    return text;
  }

  private key(node: unknown, map: YAMLMap, path: string[]): string {
    const target = isAlias(node) ? this.targets.get(node) : node;
    if (!isScalar(target)) {
      throw this.invalid(map, "A key must be text, and a value that starts with {{ needs quotes,");
    }
    const name = String(target.value ?? "");
    const [start = 0, end = 0] = target.range ?? [];
    const isExplicit = /\?\s+$/.test(this.text.slice(Math.max(0, start - 100), start));
    if (!isExplicit && /^ *\n\s*:\s/.test(this.text.slice(end, end + 100))) {
      throw this.invalid(target, "A key and its colon must be on one line");
    }
    const keyPath = [...path, name];
    if (map.flow && target.type === "PLAIN" && /^[ \t]*:\S/.test(this.text.slice(end, end + 20))) {
      this.misread(target, keyPath, "has no space after its colon, so Pulumi takes that into the name. Add one.");
    }
    const value = this.value(target, keyPath, !!map.flow);
    if (value === null || String(value) !== name) {
      this.misread(target, keyPath, "is a name that would not be read as it is typed. Please quote it.");
    }
    return name;
  }

  private map(node: YAMLMap, path: string[]): unknown {
    const own = new Map<string, unknown>();
    for (const pair of node.items) {
      const name = this.key(pair.key, node, path);
      if (own.has(name)) throw this.invalid(pair.key as Node, "Map keys must be unique");
      own.set(name, this.value(pair.value, name === "<<" ? path : [...path, name], !!node.flow));
    }
    const merged = own.has("<<") ? [own.get("<<")].flat() : [];
    own.delete("<<");
    for (const other of merged) {
      if (typeof other !== "object" || !other || Array.isArray(other)) {
        throw this.invalid(node, "<< takes a map or a list of maps");
      }
      for (const [name, value] of Object.entries(other)) if (!own.has(name)) own.set(name, value);
    }
    // Any other map with the key `secure` is a plain one: see isSecureValue in Pulumi's config/object.go.
    const encrypted = own.get("secure");
    if (own.size === 1 && typeof encrypted === "string") return this.secret(node, path, encrypted);
    // Pulumi sorts the keys too.
    return Object.fromEntries([...own].sort(([a], [b]) => (a < b ? -1 : 1)));
  }

  private secret(node: YAMLMap, path: string[], encrypted: string): string {
    // A passphrase's ciphertext starts with its version, and every other kind is base64.
    if (!/^v\d+:|^[\w+/=]{8,}$/.test(encrypted)) {
      const advice = "Set it by pulumi config set --secret, or give the map a second key.";
      this.misread(node, path, `has only the key secure, so Pulumi would try to decrypt it. ${advice}`);
    }
    const placeholder = `[secret ${digest(encrypted, 8)}]`;
    this.result.encryptedLength += encrypted.length - placeholder.length;
    return placeholder;
  }
}

/** `isText` names the places that hold free text, where `True` must not become `true`. */
export function readYaml(text: string, file: string, isText: (path: string[]) => boolean = () => false): Yaml {
  // Pulumi takes a lone carriage return for a line break, and this parser does not.
  const lines = text.replace(/\r\n?/g, "\n");
  // Pulumi refuses control characters, and breaks lines at U+0085, U+2028 and U+2029.
  const unsafe = /(?![\t\n])[\p{Cc}\u2028\u2029\ufffe\uffff]/u.exec(lines);
  if (unsafe) {
    const line = lines.slice(0, unsafe.index).split("\n").length;
    throw new UsageError(
      `${file} has an invisible control character on line ${line}. Remove it, or write it as \\uXXXX in double quotes.`,
    );
  }
  return new Reader(lines, file, isText).read();
}
