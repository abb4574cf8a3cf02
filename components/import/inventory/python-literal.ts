/** A value in an INI inventory. Ansible gives it to Python 3's `ast.literal_eval`, and keeps the text if that fails. */
import { MOST_DEPTH } from "./limits";
import { wholeNumber } from "./numbers";

const DIGITS = String.raw`\d(?:_?\d)*`;
const EXPONENT = `e[-+]?${DIGITS}`;
const FLOAT = new RegExp(
  String.raw`(?:${DIGITS}\.(?:${DIGITS})?|\.${DIGITS})(?:${EXPONENT})?|${DIGITS}${EXPONENT}`,
  "iy",
);
const INTEGER = /0x(?:_?[\da-f])+|0o(?:_?[0-7])+|0b(?:_?[01])+|[1-9](?:_?\d)*|0(?:_?0)*/iy;
const STRING_START = /(u|rb|br|r|b)?('''|"""|'|")/iy;
const CONSTANT = /True|False|None/y;
const SPACE = /[ \t\f]*(?:#.*)?/sy;
const ESCAPE = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-7]{1,3}|.)/gs;
const ESCAPED: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** One instance serves for all, since most values are plain text and a new error is slow to make. */
const NO_LITERAL = new Error("The text is no Python literal.");

function unescaped(whole: string, code: string): string {
  if (/^[0-7]/.test(code)) return String.fromCodePoint(parseInt(code, 8));
  if (/^[xuUN]/.test(code)) {
    const point = parseInt(code.slice(1), 16);
    if (Number.isNaN(point) || point > 0x10ffff) throw NO_LITERAL;
    return String.fromCodePoint(point);
  }
  return `\\'"`.includes(code) ? code : (ESCAPED[code] ?? whole);
}

class Parser {
  private position = 0;
  private depth = 0;

  constructor(private readonly text: string) {}

  /** Values with commas between them are a tuple even without brackets. */
  whole(): unknown {
    return this.tupleOrValue("");
  }

  private match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.position;
    const found = pattern.exec(this.text);
    if (found) this.position = pattern.lastIndex;
    return found;
  }

  /** Steps over this character if it comes next. The empty one stands for the end of the text. */
  private take(character: string): boolean {
    this.match(SPACE);
    if (this.text.charAt(this.position) !== character) return false;
    this.position += character.length;
    return true;
  }

  private itemsUntil<T>(end: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.take(end)) {
      items.push(item());
      if (this.take(end)) break;
      if (!this.take(",")) throw NO_LITERAL;
    }
    return items;
  }

  private tupleOrValue(end: string): unknown {
    const first = this.value();
    if (this.take(end)) return first;
    if (!this.take(",")) throw NO_LITERAL;
    return [first, ...this.itemsUntil(end, () => this.value())];
  }

  private value(): unknown {
    if (++this.depth > MOST_DEPTH) throw NO_LITERAL;
    const value = this.valueOfAnyKind();
    this.depth--;
    return value;
  }

  private valueOfAnyKind(): unknown {
    if (this.take("[")) return this.itemsUntil("]", () => this.value());
    if (this.take("(")) return this.take(")") ? [] : this.tupleOrValue(")");
    if (this.take("{")) return Object.fromEntries(this.itemsUntil("}", () => this.pair()));
    if (this.take("-")) return this.number(-1);
    if (this.take("+")) return this.number(1);
    const constant = this.match(CONSTANT)?.[0];
    if (constant) return constant === "None" ? null : constant === "True";
    return this.strings() ?? this.number(1);
  }

  private pair(): [string, unknown] {
    const key = this.value();
    if ((typeof key === "object" && key !== null) || !this.take(":")) throw NO_LITERAL;
    return [String(key), this.value()];
  }

  private number(sign: 1 | -1): number | string {
    let brackets = 0;
    while (this.take("(")) brackets++;
    const float = this.match(FLOAT)?.[0];
    const digits = (float ?? this.match(INTEGER)?.[0])?.replaceAll("_", "");
    if (digits === undefined || (float && !Number.isFinite(Number(digits)))) throw NO_LITERAL;
    while (brackets-- > 0) if (!this.take(")")) throw NO_LITERAL;
    return float ? sign * Number(digits) : wholeNumber(BigInt(sign) * BigInt(digits));
  }

  /** Python joins strings that follow one another. */
  private strings(): string | undefined {
    let joined: string | undefined;
    for (let start = this.match(STRING_START); start; start = this.match(STRING_START)) {
      const [, prefix = "", quote = ""] = start;
      const body = this.textUntil(quote);
      joined = (joined ?? "") + (/r/i.test(prefix) ? body : body.replace(ESCAPE, unescaped));
      this.match(SPACE);
    }
    return joined;
  }

  private textUntil(quote: string): string {
    const start = this.position;
    while (!this.text.startsWith(quote, this.position)) {
      if (this.position >= this.text.length) throw NO_LITERAL;
      this.position += this.text[this.position] === "\\" ? 2 : 1;
    }
    this.position += quote.length;
    return this.text.slice(start, this.position - quote.length);
  }
}

/** A tuple comes out as a list. What JSON has no form for, such as a set or a complex number, stays text. */
export function pythonValue(text: string): unknown {
  // Python takes a space at the start for a wrong indent.
  if (/^[ \t]/.test(text)) return text;
  try {
    return new Parser(text).whole();
  } catch (error) {
    if (error === NO_LITERAL) return text;
    throw error;
  }
}
