/** From text as people save and paste it, to the lines that the tool printed. */

/** A longer line is read in pieces, which overlap so that no message falls between two. */
const PIECE = 65536;
const OVERLAP = 1024;

/** Colour, also where a paste has lost or spelt out the escape character. */
// eslint-disable-next-line no-control-regex
const COLOUR = /\x1b\[[\d;?]{0,20}[A-Za-z]|(?:\^\[|\\u001b|\\e|\\033|#033|[←␛\ufffd])?\[[01](?:;\d{1,3}){0,4}m/g;
const ENTITIES: Record<string, string> = { quot: '"', apos: "'", lt: "<", gt: ">", amp: "&", nbsp: " " };
const TYPOGRAPHY: Record<string, string> = { "“": '"', "”": '"', "‘": "'", "’": "'", "…": "...", "–": "-", "—": "--" };

const PREFIXES = [
  / {0,8}>/, // a quotation
  /\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.,:+Z-]{0,16}\]?(?: p=\d+ u=\S+ (?:n=\S+ )?(?:[A-Z]+)?\|| \|)?/, // log_path, CI
  /\[?\d\d:\d\d:\d\d[\d.]{0,10}\]?/,
  /[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d(?= {2}| [A-Z}.]| \S+: \[| ?$)/, // ts(1); a journal's lines go on with a host
  /\S{1,100} \((?:local|remote)-exec\):/, // Terraform
  /[IW]\d{4} \d\d:\d\d:\d\d\.\d{3}\]/, // Kubernetes's CI
  /(?:==> [\w.-]{1,60}| {4}(?:default|[\w.-]{0,30}(?:master|node|admin)[\d-]{0,4})):(?= |$)/, // Vagrant
];
const PREFIX = new RegExp(`^(?:(?:${PREFIXES.map(({ source }) => source).join("|")}) ?){1,5}`);

/** Where a page has joined Ansible's lines into one. */
const JOINED = /\*\*\* +(?:fatal|failed|ok|changed): \[|\*\*\* +FAILED - /;
const LINE_START =
  / (?=(?:fatal|failed|ok|changed): \[|TASK \[|PLAY [R[]|FAILED - RETRYING|\.\.\.ignoring|\S{1,99} +: ok=)|(?<=(?:\d\)|\*\*\*)) (?=[A-Za-z -]{1,40}: In Progress)/;

/** Where a cloud's or a CI system's error has all of Ansible's output in one string. A task's own result stays whole. */
const ESCAPED = /\\n(?:TASK \[|PLAY RECAP|INSTALLER STATUS|Failure summary:|fatal: \[)/;
const RESULT = /^\s*(?:(?:fatal|failed|ok|changed): \[|"(?:stdout|stderr|msg)(?:_lines)?": )/;

function unescaped(text: string): string[] {
  let lines = text;
  for (let depth = 0; depth < 3 && ESCAPED.test(lines); depth++) {
    lines = lines.replace(/\\(["\\nrt])/g, (_, letter: string) => ({ n: "\n", r: "", t: " " })[letter] ?? letter);
  }
  return lines.split("\n");
}

function plain(text: string): string {
  // Most lines are ASCII, with no entity or colour code.
  if (!/[^ -%'-~]|\[[01]/.test(text)) return text;
  return text
    .replace(/&(?:#(\d{1,4})|#(x[\da-fA-F]{1,4})|(\w{2,4}));/g, (all, decimal?: string, hex?: string, name = "") =>
      name ? (ENTITIES[name as string] ?? all) : String.fromCharCode(Number(decimal ?? `0${hex}`)),
    )
    .replace(COLOUR, "")
    .replace(/[“”‘’…–—\u00a0\ufeff]/g, (mark) => TYPOGRAPHY[mark] ?? " ");
}

export interface Line {
  text: string;
  /** The timestamps and the like that stood before the text. */
  prefix: string;
  /** For all but the first piece of a long line: how much of its start was in the piece before. */
  repeated: number;
}

export class Lines {
  private rest = "";
  private continued = false;

  constructor(private readonly emit: (line: Line) => void) {}

  write(text: string): void {
    const all = this.rest + text;
    // The LF of a CRLF may be in the next chunk.
    const held = all.endsWith("\r") ? "\r" : "";
    const lines = all.slice(0, all.length - held.length).split(/\r{0,2}\n|\r/);
    const last = lines.pop() ?? "";
    for (const line of lines) this.finish(line);
    this.rest = this.shorten(last) + held;
  }

  end(): void {
    this.finish(this.rest);
  }

  private finish(line: string): void {
    this.piece(this.shorten(line));
    this.continued = false;
  }

  private shorten(line: string): string {
    for (; line.length > PIECE; line = line.slice(PIECE - OVERLAP)) {
      this.piece(line.slice(0, PIECE));
      this.continued = true;
    }
    return line;
  }

  private piece(raw: string): void {
    const line = plain(raw);
    const prefix = PREFIX.exec(line)?.[0] ?? "";
    const text = line.slice(prefix.length);
    if (ESCAPED.test(text) && !RESULT.test(text))
      for (const part of unescaped(text)) this.emit({ text: part, prefix, repeated: 0 });
    else if (JOINED.test(text))
      for (const part of text.split(LINE_START)) this.emit({ text: part, prefix, repeated: 0 });
    else this.emit({ text, prefix, repeated: this.continued ? OVERLAP : 0 });
  }
}
