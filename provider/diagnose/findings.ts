/** Looks for the rules' signs in lines, and keeps a few lines of proof for each cause. */
import { redact } from "../../common/redact";
import { CAUSE_IDS, type CauseId, CAUSES } from "./causes";
import { FAILED_TASK, type Rule, type Sign } from "./causes/rule";

/** Characters on each side of a phrase that its patterns see. */
const NEARBY_CHARACTERS = 400;
const PROOF_LINES = 3;
/** Enough for the names of 250 nodes, wanted and found. */
const MOST_FINDINGS = 1000;

/** One phrase of one sign of a rule. */
interface Matcher {
  phrase: string;
  cause: CauseId;
  kind: "sign" | "proof" | "hint" | "cure" | "wanted" | "found";
  around: RegExp[];
}

/** A sign of a cause that a log has shown. */
export interface Finding extends Pick<Matcher, "cause" | "kind"> {
  /** The name or address, for one half of a mismatch. */
  value: string;
  lines: string[];
  /** Whether it showed only in the failed task's title. */
  inTitle?: boolean;
  /** The number of the last task in which it showed. */
  taskNumber: number;
}

const MATCHERS = CAUSE_IDS.flatMap((cause): Matcher[] => {
  const { signs: sign, proofs: proof, hints: hint, cures: cure, mismatch } = CAUSES[cause];
  const kinds = { sign, proof, hint, cure, wanted: mismatch?.wanted, found: mismatch?.found };
  return (Object.entries(kinds) as [Matcher["kind"], Sign[] | undefined][]).flatMap(([kind, signs = []]) =>
    signs.flatMap(([phrases, ...around]) => phrases.split("|").map((phrase) => ({ phrase, cause, kind, around }))),
  );
});

/** A match also stands for each shorter phrase that starts at the same place. */
const BY_PHRASE = new Map(
  MATCHERS.map(({ phrase }) => [phrase, MATCHERS.filter((other) => phrase.startsWith(other.phrase))]),
);

/** One pattern in the shape of a trie, longest match first: its speed hardly depends on the number of phrases. */
function trie(phrases: string[]): string {
  const branches = [...new Set(phrases.flatMap((phrase) => phrase[0] ?? []))].map(
    (first) =>
      first.replace(/[^\w ]/, "\\$&") + trie(phrases.filter((each) => each[0] === first).map((each) => each.slice(1))),
  );
  if (phrases.includes("")) branches.push("");
  return branches.length > 1 ? `(?:${branches.join("|")})` : branches.join("");
}

const PHRASES = new RegExp(trie([...BY_PHRASE.keys()]), "g");

/** Errors that the tool itself gets over, and echoes of commands. */
const HARMLESS =
  /\[warning [\w-]+\](?!: container runtime is not)|\[preflight\] warning|ansible-\w+(\[\d+\])?: invoked with|importer\.go|imagestream|sudo: unable to resolve|^\+ |^\$ /;

/** The field or line that holds the phrase, short enough to read, and without passwords. */
function quote(before: string, from: string): string {
  if ((before + from).startsWith(FAILED_TASK)) return `TASK [${(before + from).slice(FAILED_TASK.length + 1)}]`;
  const text = redact(before + from);
  const at = Math.min(redact(before).length, text.length);
  const field = /^.*(?:", "|": "|\[")|^\s*(?:Message:|")?/.exec(text.slice(0, at))?.[0].length ?? 0;
  const start = at - field > 240 ? Math.min(at, text.indexOf(" ", at - 240) + 1 || at) : field;
  const shown = (
    text.slice(start, at) +
    text.slice(at, at + 240).replace(/"[\]}]*, ["[].*|"[\]}]+,?\s*$|",\s*$|(?<=^[^"]*)"\s*$/, "")
  ).trim();
  // A slice would keep the whole chunk that it came from in memory.
  return structuredClone(shown.replace(/\p{Cc}/gu, " "));
}

export class Findings {
  private readonly byKey = new Map<string, Finding>();

  /** `isNoEvidence` picks the lines that do not count although they hold a sign. */
  scan(line: string, taskNumber: number, isNoEvidence?: (text: string) => boolean): this {
    // Ansible's results hold whole logs as JSON strings, sometimes escaped twice.
    const parts = line.includes("\\") ? line.replace(/\\{1,7}(["'])/g, "$1").split(/\\{1,4}[nr]/) : [line];
    for (const text of parts) {
      const lower = text.toLowerCase();
      PHRASES.lastIndex = 0;
      for (let hit; (hit = PHRASES.exec(lower)); PHRASES.lastIndex = hit.index + 1) {
        const start = Math.max(0, hit.index - NEARBY_CHARACTERS);
        const end = hit.index + NEARBY_CHARACTERS;
        const stretch = lower.slice(start, end).trim();
        for (const { cause, kind, around } of BY_PHRASE.get(hit[0]) ?? []) {
          if (!around.every((pattern) => pattern.test(stretch))) continue;
          if (kind === "cure") {
            this.byKey.delete(`${cause}sign`);
            continue;
          }
          const value = kind === "wanted" || kind === "found" ? (around.at(-1)?.exec(stretch)?.[1] ?? "") : "";
          const known = this.byKey.get(cause + kind + value);
          if (known?.taskNumber === taskNumber && known.lines.length >= (value ? 1 : PROOF_LINES)) continue;
          if (HARMLESS.test(stretch) || isNoEvidence?.(text.slice(start, end))) continue;
          const proof = quote(text.slice(start, hit.index), text.slice(hit.index, end));
          this.add([
            {
              cause,
              kind,
              value: value && structuredClone(value),
              taskNumber,
              lines: [proof],
              inTitle: line.startsWith(FAILED_TASK),
            },
          ]);
        }
      }
    }
    return this;
  }

  add(findings: Finding[]): this {
    for (const finding of findings) {
      const key = finding.cause + finding.kind + finding.value;
      const known = this.byKey.get(key);
      if (!known && finding.value && this.byKey.size >= MOST_FINDINGS) continue;
      // Repeats count too, so that a message that fills a log is soon skipped.
      const earlier = known?.taskNumber === finding.taskNumber ? known.lines : [];
      this.byKey.set(key, { ...finding, lines: [...earlier, ...finding.lines].slice(0, PROOF_LINES) });
    }
    return this;
  }

  /** The findings from the task of this number and later ones. */
  since(taskNumber = -Infinity): Finding[] {
    return [...this.byKey.values()].filter((finding) => finding.taskNumber >= taskNumber);
  }
}

/** A task's title, or an announcement of an error that does not say which. */
const SAYS_LITTLE = /^TASK \[|unfortunately, an error has occurred:?$/i;

/** Ansible prints most messages twice, and a message may hold two signs. */
function distinct(lines: string[]): string[] {
  const kept: string[] = [];
  for (const line of lines) if (!kept.some((other) => other.includes(line.slice(1, -1).slice(0, 150)))) kept.push(line);
  return kept.slice(0, PROOF_LINES);
}

/** The line that wants one name or address, and the lines that have found others. */
function mismatchLines({ mismatch }: Rule, findings: Finding[]): string[] {
  const found = findings.filter(({ kind }) => kind === "found");
  const values = found.map(({ value }) => value);
  const wanted = findings.find(({ kind, value }) => kind === "wanted" && mismatch?.differs(value, values));
  if (!wanted) return [];
  const others = found.filter(({ value }) => mismatch?.differs(wanted.value, [value]));
  return [wanted, ...others].flatMap(({ lines }) => lines.slice(0, 1));
}

/** The lines that show each cause, deepest cause first. */
export function causesIn(findings: Finding[]): Map<CauseId, string[]> {
  const shown = new Map<CauseId, string[]>();
  for (const cause of CAUSE_IDS) {
    const own = findings.filter((finding) => finding.cause === cause);
    const direct = own.filter(({ kind }) => kind === "proof" || kind === "sign" || kind === "hint");
    const lines = [...direct.flatMap(({ lines }) => lines), ...mismatchLines(CAUSES[cause], own)];
    const telling = lines.filter((line) => !SAYS_LITTLE.test(line));
    if (lines.length) shown.set(cause, distinct(telling.length ? telling : lines));
  }
  return shown;
}
