/** Weighs a failure's own message against what the rest of the logs show. docs/internals/diagnosis.md gives the order. */
import type { FailedTask } from "./ansible-run";
import { type CauseId, CAUSES } from "./causes";
import type { Rule } from "./causes/rule";
import { ERROR, type ErrorLines } from "./error-lines";
import { causesIn, type Finding } from "./findings";
import { CHECK_LIST, REPORTING_TASK } from "./markers";
import { ASSERTION, type GeneralCause, looksTemporary, type Nature, natureOf } from "./nature";
import type { Step } from "./remedy";
import { readResult } from "./result";

export interface Verdict {
  cause: CauseId | GeneralCause | "unknown";
  retry: boolean;
  meaning: string;
  message: string;
  evidence: string[];
  steps: Step[];
}

const MOST_EVIDENCE = 5;

/** The causes that these findings name by themselves, deepest first. */
function named(findings: Finding[]): CauseId[] {
  return [...causesIn(findings.filter(({ kind }) => kind !== "hint")).keys()];
}

export function verdictOfRule(cause: CauseId, evidence: string[], message = "", otherProof: string[] = []): Verdict {
  const { passesIf, lastsIf, meaning, remedy } = CAUSES[cause];
  const shown = [message, ...evidence, ...otherProof].join("\n").toLowerCase();
  const retry = CAUSES[cause].retry ? !lastsIf?.test(shown) : Boolean(passesIf?.test(shown));
  return { cause, retry, meaning, message, evidence, steps: remedy };
}

function verdictOfNature({ cause, retry, meaning, remedy }: Nature, message: string): Verdict {
  const evidence = message.split("\n").filter(Boolean).slice(0, MOST_EVIDENCE);
  return { cause: cause ?? "unknown", retry, meaning, message, evidence, steps: remedy };
}

/** Follows a cause down to the deepest one that explains it. Its proof comes first, and then the symptom's. */
function deepest(symptom: CauseId, findings: Finding[], message: string): Verdict {
  const shown = causesIn(findings);
  let cause = symptom;
  let evidence = shown.get(cause) ?? [];
  for (;;) {
    const causedBy: CauseId[] = CAUSES[cause].causedBy ?? [];
    const deeper = [...shown].find(([id]) => causedBy.includes(id));
    if (!deeper) break;
    cause = deeper[0];
    evidence = [...deeper[1], ...evidence.slice(0, 1)];
  }
  const allProof = findings.flatMap((finding) => (finding.cause === cause ? finding.lines : []));
  return verdictOfRule(cause, [...new Set(evidence)].slice(0, MOST_EVIDENCE), message, allProof);
}

/** Checks report all that they find at once, and each needs its remedy. */
function withOtherChecks(verdict: Verdict, findings: Finding[], nature: Nature): Verdict {
  if (!CHECK_LIST.test(verdict.message)) return verdict;
  const others = named(findings).filter(
    (id) => id !== verdict.cause && !CAUSES[id].retry && !CAUSES[id].showsWhenHealthy,
  );
  const steps = [
    ...verdict.steps,
    ...others.flatMap((id) => CAUSES[id].remedy),
    ...(nature.cause ? nature.remedy : []),
  ];
  return { ...verdict, steps, retry: verdict.retry && !others.length && !nature.cause };
}

/** A task that only reports the failure of one before it has that one's message too, and may have its nature. */
function readFailure(
  { task, text, earlier }: FailedTask,
  printed: string,
  hasLab: boolean,
): { message: string; nature: Nature; explained: boolean } {
  const result = text.read();
  result.message ||= printed;
  const nature = natureOf(task, result, hasLab);
  const before = earlier?.text.read();
  if (!earlier || !before || (nature !== ASSERTION && (nature.decisive || !REPORTING_TASK.test(task)))) {
    return { message: result.message, nature, explained: false };
  }
  const reason = natureOf(earlier.task, before, hasLab);
  return {
    message: [result.message, before.message && `Before it, "${earlier.task}" said: ${before.message}`]
      .filter(Boolean)
      .join("\n"),
    nature: looksTemporary(reason) || reason.cause ? reason : nature,
    explained: true,
  };
}

/**
 * `outside` are the findings outside Ansible's results, in any of the logs. `printed` are the errors that follow the
 * task's banner outside its result.
 */
export function judgeTask(failure: FailedTask, outside: Finding[], printed: string, hasLab: boolean): Verdict {
  const { message, nature, explained } = readFailure(failure, printed, hasLab);
  const inResult = failure.inResult.since();
  const context = failure.context.since();
  const isDecided = nature.decisive && !explained;
  // A title says what the task waits for. That is not why it failed if it could not even look.
  const own = isDecided ? inResult.filter(({ cause, inTitle }) => !inTitle || !CAUSES[cause].retry) : inResult;
  const around = isDecided ? [] : [...(REPORTING_TASK.test(failure.task) ? context : []), ...outside];
  const cause = named(own)[0] ?? named([...own, ...around]).find((id) => !CAUSES[id].showsWhenHealthy);
  if (!cause) return verdictOfNature(nature, message);

  const verdict = withOtherChecks(deepest(cause, [...own, ...context, ...outside], message), own, nature);
  // An assertion's words may sound like a passing fault. Only those that report a wait are one.
  return isDecided && nature === ASSERTION && !CAUSES[cause].showsWhenHealthy ? { ...verdict, retry: false } : verdict;
}

/** For logs without a failed task. */
export function judgeOutput(
  outside: Finding[],
  errors: ErrorLines | undefined,
  counts: (rule: Rule) => boolean,
  hasLab: boolean,
): Verdict | undefined {
  const cause = named(outside).find((id) => counts(CAUSES[id]));
  // A rule's proof says more than a line that only mentions an error.
  if (cause && (!errors || errors.gravity < ERROR)) {
    const verdict = deepest(cause, outside, "");
    return { ...verdict, message: verdict.evidence.join("\n") };
  }
  if (!errors) return undefined;
  const nature = natureOf("", readResult(`MSG: ${errors.message}`), hasLab);
  return cause
    ? withOtherChecks(deepest(cause, outside, errors.message), outside, nature)
    : verdictOfNature(nature, errors.message);
}
