/** From logs and node evidence to the cause of a failure. docs/internals/diagnosis.md says how it is chosen. */
import { labCommand } from "../../common/command";
import type { FailedTask } from "./ansible-run";
import { type CauseId, CAUSES, rulesFor } from "./causes";
import type { CommandWriter, Rule } from "./causes/rule";
import { causesIn, type Finding } from "./findings";
import { Lines } from "./lines";
import { REPORTING_TASK } from "./markers";
import { Transcript } from "./transcript";

export interface Diagnosis {
  cause: CauseId | "unknown";
  /** Whether the same step, with nothing changed, can succeed. */
  retry: boolean;
  /** The title that `INSTALLER STATUS` lists as in progress. */
  phase: string | null;
  /** Where the task failed, which is not always the machine at fault. */
  host: string | null;
  evidence: string[];
  remedy: string;
}

/** The cause, and the lines that show it and then the symptoms that it explains. */
function choose(
  failure: FailedTask | undefined,
  outside: Finding[],
  counts: (rule: Rule) => boolean,
): [Diagnosis["cause"], string[]] {
  const inResult = failure?.inResult.since() ?? [];
  const context = failure?.context.since() ?? [];
  const shown = causesIn([...inResult, ...context, ...outside]);
  const named = (findings: Finding[]): CauseId[] => [
    ...causesIn(findings.filter(({ kind }) => kind !== "hint")).keys(),
  ];
  const reported = failure && REPORTING_TASK.test(failure.task);
  let cause =
    named(inResult)[0] ??
    named([...inResult, ...(reported ? context : []), ...outside]).find((id) => counts(CAUSES[id]));
  if (!cause) return ["unknown", []];

  let evidence = shown.get(cause) ?? [];
  for (;;) {
    const causedBy: CauseId[] = CAUSES[cause].causedBy ?? [];
    const deeper = [...shown].find(([id]) => causedBy.includes(id));
    if (!deeper) return [cause, [...new Set(evidence)].slice(0, 5)];
    cause = deeper[0];
    evidence = [...deeper[1], ...evidence.slice(0, 1)];
  }
}

/** Reads any number of logs in pieces of any size, and keeps only what it has found in them. */
export class Diagnoser {
  private readonly logs: Transcript[] = [];
  private lines?: Lines;
  private readonly mentions = { kubeadm: false, okd: false };

  constructor(private readonly lab: CommandWriter = labCommand) {}

  write(piece: string): this {
    // Zero bytes are no text. A crash leaves them in a log, and UTF-16 without its mark has one beside each letter.
    const text = piece.replaceAll("\0", "");
    this.mentions.kubeadm ||= /kubeadm|kubespray|journal of kubelet/.test(text);
    this.mentions.okd ||= /openshift|origin-node/.test(text);
    if (!this.lines) {
      const log = new Transcript();
      this.logs.push(log);
      this.lines = new Lines((line, continued) => log.read(line, continued));
    }
    this.lines.write(text);
    return this;
  }

  /** What is written next is another log. */
  endLog(): this {
    this.lines?.end();
    this.lines = undefined;
    return this;
  }

  private remedyFor(cause: Diagnosis["cause"]): string {
    if (cause === "unknown") {
      return (
        "If the install failed, read the first `fatal:` line that is not followed by `...ignoring`. Run " +
        `\`${this.lab("diagnose")}\` again with the whole log and the journal of that node.`
      );
    }
    // The logs tell which distribution they are from, and the remedy must be one that it has the programs for.
    const { remedy, kubeadmRemedy = remedy } = rulesFor(this.lab)[cause];
    return this.mentions.kubeadm && !this.mentions.okd ? kubeadmRemedy : remedy;
  }

  private answer(cause: Diagnosis["cause"], evidence: string[] = [], host?: string, phase?: string): Diagnosis {
    const retry = cause === "unknown" || CAUSES[cause].retry;
    return { cause, retry, phase: phase ?? null, host: host ?? null, evidence, remedy: this.remedyFor(cause) };
  }

  diagnosis(): Diagnosis {
    const { logs } = this.endLog();
    const failedCheck = logs.find((log) => log.failedCheck)?.failedCheck;
    if (failedCheck) return this.answer(failedCheck.cause, [failedCheck.line]);

    const phase = logs.find(({ run }) => run.phase)?.run.phase;
    const failed = logs.filter((log) => !log.succeeded && log.run.failure());
    if (!failed.length && logs.some((log) => log.succeeded)) return this.answer("unknown");
    const outside = logs.flatMap((log) => log.outsideFindings());
    const succeeded = logs.some(({ run }) => run.ended && !run.recapFailed);
    const answers = failed.map(({ run }) => {
      const failure = run.failure();
      return this.answer(...choose(failure, outside, ({ passing }) => !passing), failure?.host, run.phase ?? phase);
    });
    // Of several failed runs, one with a known cause is preferred. The order of the files decides nothing.
    const rank = ({ cause, retry, host }: Diagnosis): string => `${cause === "unknown"} ${retry} ${cause} ${host}`;
    answers.sort((a, b) => rank(a).localeCompare(rank(b)));
    // An installer that was cut off leaves nodes half-way, and that must not forbid another attempt.
    const halfWay = logs.some(({ run, isLabLog }) => isLabLog || run.taskNumber);
    const counts = ({ passing, retry }: Rule): boolean => !passing || (!succeeded && (retry || !halfWay));
    return answers[0] ?? this.answer(...choose(undefined, outside, counts), undefined, phase);
  }

  /** A permanent cause that the logs prove, even if nothing has failed yet. */
  proven(): Diagnosis | undefined {
    const proofs = this.endLog().logs.flatMap((log) => log.outsideFindings().filter(({ kind }) => kind === "proof"));
    const [first] = causesIn(proofs);
    return first && this.answer(...first);
  }
}

/** The diagnosis of the current stack's logs. */
export function diagnose(...texts: string[]): Diagnosis {
  const diagnoser = new Diagnoser();
  for (const text of texts) diagnoser.write(text).endLog();
  return diagnoser.diagnosis();
}

/** For a node's evidence while the installer still waits: answers only when waiting is of no use. */
export function hopeless(evidence: string): Diagnosis | undefined {
  return new Diagnoser().write(evidence).proven();
}

export function describeDiagnosis({ cause, phase, host, evidence, remedy }: Diagnosis): string {
  const meaning = cause === "unknown" ? "These logs show no failure with a known cause." : CAUSES[cause].meaning;
  return labelled({
    Cause: `${cause}. ${meaning}`,
    Phase: phase,
    Host: host,
    Proof: evidence.join("\n"),
    Remedy: remedy,
  });
}

/** Sets each text beside its label, and leaves out the empty ones. */
export function labelled(rows: Record<string, string | null>): string {
  return Object.entries(rows)
    .filter(([, text]) => text)
    .map(([label, text]) => `  ${`${label}:`.padEnd(9)}${text?.replaceAll("\n", "\n           ")}`)
    .join("\n");
}
