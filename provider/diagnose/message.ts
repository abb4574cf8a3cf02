/** Picks from a program's output the lines that say what went wrong. */
import { anyOf } from "./patterns";

const MOST_LINES = 12;
const LONGEST_LINE = 480;

const NOISE = anyOf(
  [
    /^(% Total|Dload|[\d\s.:kM-]+$|\^ here|[-=*#`\s]*$)/, // curl's progress, and rulers
    /^(debug\d: |OpenSSH_|Shared connection to \S+ closed|Connection to \S+ closed)/,
    /^(\[(preflight|kubeadm)\] )?\[?(deprecation )?warning\b|^[IW]\d{4} /,
    /^To see the stack trace|If you know what you are doing|^See stdout\/stderr|^, error: exit status|^to retry, use:/,
    /^(Loaded plugins|Loading mirror speeds|No resources found)/,
  ],
  "i",
);

export const ERROR_WORDS = anyOf(
  [
    /error|fail|fatal|exception|unable to|cannot|can't|could ?n[o']t|denied|refused|timed out|invalid|illegal|abort/,
    /not found|no such|does(n't| not) (exist|support|have|match)|unsupported|not supported|is (required|missing)|timeout (reached|exceeded)/,
  ],
  "i",
);

/** A pod that does not run or a node that is not ready, in a table of kubectl's. */
export const STUCK = /\s\d\d?\/\d\d? +(Init:)?(\w+BackOff|ErrImage\w+|Pending|ContainerCreating)\s|\sNotReady\s/i;

/** A program's reason comes at the end of a long line, and its subject at the start. */
export function shorten(line: string): string {
  const half = LONGEST_LINE / 2;
  return line.length > LONGEST_LINE ? `${line.slice(0, half)} … ${line.slice(-half)}` : line;
}

export function linesThatMatter(output: string): string[] {
  const lines = output
    // A terminal pads a line that it wraps.
    .replace(/[ \t]{6,}/g, " ")
    .replace(/The error appears to (?:have been|be) in '([^']*)': line (\d+)[^]*/, "\nIt is in $1, line $2.")
    .replace(/^[ \d.:kM-]+(?=curl: )/gm, "")
    // The frames of a traceback, each with its line of code. One that is cut off keeps its last.
    .replace(
      /^ *File ".*\n(?! *File "|[\w.]*(Error|Exception)\b).*(?=\n.)|^ *File ".*(?=\n( *File "|[\w.]*(Error|Exception)\b))/gm,
      "",
    )
    .split("\n")
    .map((line) => line.replace(/\p{Cc}/gu, " ").trim())
    .filter((line) => !NOISE.test(line));
  const distinct = [...new Set(lines)];
  if (distinct.length <= MOST_LINES) return distinct.map(shorten);
  // A tool's error comes last, after any amount of output, or first, before its advice.
  const errors = distinct.filter((line) => ERROR_WORDS.test(line));
  const kept = new Set([distinct[0], ...errors.slice(0, 3), ...errors.slice(-4), ...distinct.slice(-4)]);
  return distinct.filter((line) => kept.has(line)).map(shorten);
}
