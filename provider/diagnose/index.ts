/** From logs and node evidence to the cause of a failure. docs/internals/diagnosis.md says how it is chosen. */
import { labCommand } from "../../common/command";
import { redact } from "../../common/redact";
import type { Rule } from "./causes/rule";
import { judgeOutput, judgeTask, type Verdict, verdictOfRule } from "./choose";
import { ERROR } from "./error-lines";
import { causesIn, type Finding } from "./findings";
import { Lines } from "./lines";
import { Mentions } from "./mentions";
import { RECAP_ALONE, withoutFailure } from "./no-failure";
import { type Reader, withoutStack, writeRemedy } from "./remedy";
import type { Run } from "./run";
import { Transcript } from "./transcript";

export interface Diagnosis {
  cause: Verdict["cause"];
  /** Whether the same step, with nothing changed, can succeed. */
  retry: boolean;
  /** The title that `INSTALLER STATUS` lists as in progress. */
  phase: string | null;
  /** Where the task failed, which is not always the machine at fault. */
  host: string | null;
  evidence: string[];
  remedy: string;
  /** Whether the logs show a failure at all. */
  failed: boolean;
  /** The task that failed, or else the one in which the log breaks off. */
  task: string | null;
  /** What the failed task or program said. */
  message: string | null;
  /** The cause in a sentence. */
  meaning: string;
}

type Place = { task?: string; host?: string; phase?: string };

/** Reads any number of logs in pieces of any size, and keeps only what it has found in them. */
export class Diagnoser {
  private readonly logs: Transcript[] = [];
  private lines?: Lines;
  private readonly mentions = new Mentions();

  /** Files that a user names may come from any lab, or from none. */
  constructor(private readonly source: "this lab" | "files" = "this lab") {}

  write(piece: string): this {
    // Zero bytes are no text. A crash leaves them in a log, and UTF-16 without its mark has one beside each letter.
    const text = piece.replaceAll("\0", "");
    this.mentions.read(text);
    if (!this.lines) {
      const log = new Transcript();
      this.logs.push(log);
      this.lines = new Lines((line) => log.read(line));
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

  diagnosis(): Diagnosis {
    const { logs } = this.endLog();
    const failedCheck = logs.find((log) => log.failedCheck)?.failedCheck;
    if (failedCheck) return this.answer(true, verdictOfRule(failedCheck.cause, [failedCheck.line], failedCheck.line));

    const runs = logs.filter((log) => !log.succeeded).map((log) => log.runs.judged());
    const phase = runs.find(({ ansible }) => ansible.phase)?.ansible.phase;
    const outside = logs.flatMap((log) => log.outsideFindings());
    const answers = runs.flatMap(({ ansible, errors }) => {
      const failure = ansible.failure();
      if (!failure) return [];
      const verdict = judgeTask(failure, outside, errors.message, this.reader().hasLab);
      return this.answer(true, verdict, { task: failure.task, host: failure.host, phase: ansible.phase ?? phase });
    });
    // Of several failed runs, one with a known cause is preferred. The order of the files decides nothing.
    const rank = ({ cause, retry, host }: Diagnosis): string => `${cause === "unknown"} ${retry} ${cause} ${host}`;
    answers.sort((a, b) => rank(a).localeCompare(rank(b)));
    if (answers[0]) return answers[0];
    return runs.length < logs.length
      ? this.answer(false, withoutFailure(undefined, true, []))
      : this.withoutFailedTask(runs, outside, phase);
  }

  /** A permanent cause that the logs prove, even if nothing has failed yet. */
  proven(): Diagnosis | undefined {
    const proofs = this.endLog().logs.flatMap((log) => log.outsideFindings().filter(({ kind }) => kind === "proof"));
    const [first] = causesIn(proofs);
    return first && this.answer(true, verdictOfRule(...first));
  }

  private withoutFailedTask(runs: Run[], outside: Finding[], phase: string | undefined): Diagnosis {
    const { logs } = this;
    const succeeded = runs.some((run) => run.wentThrough);
    // An installer that was cut off leaves nodes half-way, and that must not forbid another attempt.
    const halfWay = logs.some(({ isLabLog }) => isLabLog) || runs.some(({ ansible }) => ansible.taskNumber);
    const counts = ({ showsWhenHealthy, retry }: Rule): boolean =>
      !showsWhenHealthy || (!succeeded && (retry || !halfWay));
    const [errors] = runs
      .map((run) => run.errors)
      .filter(({ message, gravity }) => message && (gravity >= ERROR || !(halfWay || succeeded)))
      .sort((a, b) => b.gravity - a.gravity || a.message.localeCompare(b.message));
    const verdict = judgeOutput(outside, errors, counts, this.reader().hasLab);
    if (verdict) return this.answer(true, verdict, { phase });

    const host = runs.find(({ ansible }) => ansible.failedHost)?.ansible.failedHost;
    if (host) return this.answer(true, RECAP_ALONE, { host, phase });
    const unfinished = runs.find(({ ansible }) => ansible.task && !ansible.ended)?.ansible;
    const earlier = logs.flatMap((log) => log.runs.unsettled()?.ansible.failure() ?? []);
    return this.answer(false, withoutFailure(unfinished, succeeded, earlier), { task: unfinished?.task, phase });
  }

  private reader(): Reader {
    const { distribution } = this.mentions;
    if (this.source === "this lab") return { distribution, hasLab: true, command: labCommand };
    return { distribution, hasLab: this.logs.some((log) => log.isLabLog || log.failedCheck), command: withoutStack };
  }

  private answer(failed: boolean, verdict: Verdict, { task, host, phase }: Place = {}): Diagnosis {
    const { cause, retry, meaning, message, evidence, steps } = verdict;
    const remedy = writeRemedy(steps, this.reader(), [task, message, ...evidence].join("\n"));
    return {
      cause,
      retry,
      phase: phase ?? null,
      host: host ?? null,
      evidence,
      remedy,
      failed,
      task: task ? redact(task) : null,
      message: redact(message) || null,
      meaning: redact(meaning),
    };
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
