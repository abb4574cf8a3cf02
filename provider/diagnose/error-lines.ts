/** The errors that programs print outside any Ansible task. It keeps the first few of the gravest kind. */
import { redact } from "../../common/redact";
import { ERROR_WORDS, linesThatMatter, STUCK } from "./message";
import { anyOf } from "./patterns";
import { readResult } from "./result";

const MOST_LINES = 5;
const MOST_REPEATS = 1000;
const LONGEST_ANNOUNCEMENT = 200;
const LONGEST_READ = 4000;

/** How grave a line is. It may merely mention an error, as people and healthy programs do. */
const MENTION = 0;
/** A mention that a program has printed: it has a time, or stands in a code block. */
const PRINTED_MENTION = 1;
export const ERROR = 2;
/** A program's reason for ending. */
const FATAL = 3;

const MENTIONS_ERROR = anyOf([ERROR_WORDS, STUCK], "i");
const FROM_PROGRAM = /\d\d:\d\d:\d\d|level=\w/;
/** An error's words where there is none. */
const NO_ERROR = /"failed\w*": false|failed=0|ignore.(preflight.)?errors|\b(0|no) (errors|failures)/gi;
const IS_ERROR = anyOf(
  [
    /^[\s`*│]{0,9}(?:[\w./-]{1,40}: ){0,2}(?:error\b(?! on )|erro\[|e: |fatal\b|failed\b(?!=)|unable to |cannot |could not )/,
    /: command not found|: Permission denied|: No such file or directory|^\w{1,40}(?:Error|Exception): /,
    /\[ERROR\](?!: User interrupted)|The connection to the server \S+ was refused/,
    /"(?:msg|stderr|module_stderr)": "[^"]/,
  ],
  "i",
);
const IS_FATAL = anyOf([
  /ERROR! |n exception occurred during task|\[ERROR [\w./-]{1,99}\]|error execution phase \S+:/,
  /(?:^|\s)F\d{4} \d\d:|level=fatal|^panic: |ailed to run Kubelet|^FATAL: /,
]);

/** Undefined for a line that is less grave than `least`. */
function gravityOf(line: string, isQuoted: boolean, least: number): number | undefined {
  if (least <= FATAL && IS_FATAL.test(line)) return FATAL;
  if (least <= ERROR && IS_ERROR.test(line)) return ERROR;
  if (least > PRINTED_MENTION || !MENTIONS_ERROR.test(line.replace(NO_ERROR, ""))) return undefined;
  if (isQuoted || FROM_PROGRAM.test(line)) return PRINTED_MENTION;
  return least === MENTION ? MENTION : undefined;
}

/** Lines that announce an error without saying which, commands at a prompt, and a person's words around a log. */
const ANNOUNCEMENT = anyOf(
  [
    /^[^{]*Some fatal errors occurred:?\s*$|^\W*(error|failed|fail)( ?(message|log|output|is))?\W*$|error applying plan/,
    /errors? (that )?occurred\b.*\b(while|below|shown)|(below|following|this) error|errors? (out )?(as )?below/,
    /^\S{0,60}( \S{1,60})?[$#] \w|(^|: )\++ \S/,
    /(?<!host or port)\?\s*$|^\W*(error|failure)( \w+)? logs?\b|^\W*(got|getting|having|seeing|same|facing|trying|when|after|while) [^:]*:?$/,
  ],
  "i",
);

export class ErrorLines {
  /** That of the lines that are kept. */
  gravity = MENTION;
  private lines: string[] = [];
  private keptLast = false;
  /** Repeats count towards the limit too, so that a message that fills a log is soon skipped. */
  private repeats = 0;

  scan(whole: string, isNoEvidence: (text: string) => boolean, isQuoted = false): void {
    const line = whole.slice(0, LONGEST_READ);
    const hasRoom = this.lines.length < MOST_LINES && this.repeats < MOST_REPEATS;
    // An error's reason is often on the line after it.
    const goesOn = hasRoom && this.keptLast && (this.message.endsWith(":") || ERROR_WORDS.test(line));
    const gravity = gravityOf(line, isQuoted, this.gravity + Number(!hasRoom)) ?? (goesOn ? this.gravity : undefined);
    this.keptLast = false;
    if (gravity === undefined || isNoEvidence(line)) return;
    if (line.length < LONGEST_ANNOUNCEMENT && ANNOUNCEMENT.test(line)) return;
    const isResult = /"(msg|stderr|module_stderr)": "/.test(line);
    const said = isResult ? readResult(line).message : linesThatMatter(redact(line)).join("\n");
    if (!said || this.lines.includes(said)) {
      this.repeats++;
      return;
    }
    if (gravity > this.gravity) {
      this.lines = [];
      this.repeats = 0;
    }
    this.gravity = gravity;
    this.keptLast = true;
    // A slice would keep the whole chunk that it came from in memory.
    this.lines.push(structuredClone(said));
  }

  get message(): string {
    return this.lines.join("\n");
  }
}
