/** The errors that programs print outside any Ansible task. It keeps the first few of the gravest kind. */
import { redact } from "../../common/redact";
import { ERROR_WORDS, linesThatMatter, STUCK } from "./message";
import { anyOf } from "./patterns";
import { readResult } from "./result";

const MOST_LINES = 5;
const MOST_REPEATS = 1000;
const LONGEST_ANNOUNCEMENT = 200;
const LONGEST_READ = 4000;

export const MENTION = 0;
export const ERROR = 1;

/**
 * By gravity: a mention of an error, which healthy programs print too; a line that is an error; and a program's reason
 * for ending.
 */
const PATTERNS = [
  anyOf([ERROR_WORDS, STUCK], "i"),
  anyOf(
    [
      /^[\s`*│]{0,9}(?:[\w./-]{1,40}: ){0,2}(?:error\b(?! on )|erro\[|e: |fatal\b|failed\b|unable to |cannot |could not )/,
      /: command not found|: Permission denied|: No such file or directory|^\w{1,40}(?:Error|Exception): /,
      /\[ERROR\](?!: User interrupted)|The connection to the server \S+ was refused|"(?:msg|stderr|module_stderr)": "[^"]/,
    ],
    "i",
  ),
  /ERROR! |\[ERROR [\w./-]{1,99}\]|error execution phase \S+:|(?:^|\s)F\d{4} \d\d:|level=fatal|^panic: |ailed to run Kubelet|^FATAL: |n exception occurred during task/,
];

/** Lines that announce an error without saying which, commands at a prompt, and a person's words around a log. */
const ANNOUNCEMENT = anyOf(
  [
    /^[^{]*Some fatal errors occurred:?\s*$|^\W*(error|failed|fail)( ?(message|log|output|is))?\W*$|error applying plan/,
    /errors? (that )?occurred\b.*\b(while|below|shown)|(below|following|this) error|errors? (out )?(as )?below/,
    /^\S{0,60}( \S{1,60})?[$#] \w|(^|: )\++ \S/,
    /\?\s*$|^\W*(error|failure)( \w+)? logs?\b|^\W*(got|getting|having|seeing|same|facing|trying|when|after|while) [^:]*:?$/,
  ],
  "i",
);

export class ErrorLines {
  /** The kind of the lines that are kept. */
  gravity = MENTION;
  private lines: string[] = [];
  private keptLast = false;
  /** How many lines have been read for nothing, by gravity. A message that fills a log is soon skipped that way. */
  private readonly repeats = PATTERNS.map(() => 0);

  scan(whole: string, isNoEvidence: (text: string) => boolean): void {
    const line = whole.slice(0, LONGEST_READ);
    const least = this.lines.length < MOST_LINES ? this.gravity : this.gravity + 1;
    let gravity = PATTERNS.findLastIndex(
      (pattern, kind) => kind >= least && (this.repeats[kind] ?? 0) < MOST_REPEATS && pattern.test(line),
    );
    // An error's reason is often on the line after it.
    const goesOn = this.keptLast && least === this.gravity && (this.message.endsWith(":") || ERROR_WORDS.test(line));
    if (gravity < 0 && goesOn) gravity = this.gravity;
    this.keptLast = false;
    if (gravity < 0 || (line.length < LONGEST_ANNOUNCEMENT && ANNOUNCEMENT.test(line)) || isNoEvidence(line)) return;
    const isResult = /"(msg|stderr|module_stderr)": "/.test(line);
    const said = isResult ? readResult(line).message : linesThatMatter(redact(line)).join("\n");
    if (!said || this.lines.includes(said)) {
      this.repeats[gravity] = (this.repeats[gravity] ?? 0) + 1;
      return;
    }
    if (gravity > this.gravity) this.lines = [];
    this.gravity = gravity;
    this.keptLast = true;
    // A slice would keep the whole chunk that it came from in memory.
    this.lines.push(structuredClone(said));
  }

  get message(): string {
    return this.lines.join("\n");
  }
}
