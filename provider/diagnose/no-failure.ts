/** What there is to say of logs that hold no failed task and no error. */
import type { AnsibleRun, FailedTask } from "./ansible-run";
import { CAUSES } from "./causes";
import { FAILED_TASK } from "./causes/rule";
import type { Verdict } from "./choose";
import { causesIn, Findings } from "./findings";
import { inLab, type Step } from "./remedy";

const MORE_LOGS = "`lab diagnose` can read the whole log together with a node's journal.";

function unknown(meaning: string, steps: Step[], message = ""): Verdict {
  return { cause: "unknown", retry: true, meaning, message, evidence: [], steps };
}

export const RECAP_ALONE = unknown("The recap counts a failure, but the log does not hold the task.", [
  "Give the whole log, or at least the last `fatal:` line that is not followed by `...ignoring`.",
]);

/** A log often ends in a long wait, since that is when people lose patience. */
function brokenOff({ task, taskNumber, retriesLeft, lastIgnored }: AnsibleRun): Verdict {
  const meaning = "Nothing has failed so far: the last run is still going, was interrupted, or its log is cut off.";
  if (retriesLeft) {
    const [cause] = causesIn(new Findings().scan(`${FAILED_TASK} ${task}`, taskNumber).since()).keys();
    const steps = ["Let the wait end, since it may still pass.", ...(cause ? CAUSES[cause].remedy : []), MORE_LOGS];
    return unknown(`${meaning} It was trying this task again, with ${retriesLeft} retries left.`, steps);
  }
  const steps = ["Let it end, or run it again.", MORE_LOGS];
  if (!lastIgnored || lastIgnored.taskNumber < taskNumber - 1) return unknown(meaning, steps);
  const ignored = `The playbook has ignored the error of "${lastIgnored.task}", and gone on.`;
  return unknown(`${meaning} ${ignored}`, steps, lastIgnored.text.read().message);
}

function ended(wentThrough: boolean): Verdict {
  if (!wentThrough) return unknown("These logs show no failure.", [MORE_LOGS]);
  return unknown("Nothing has failed: the last run went through.", [
    "If something does not work all the same, name the log or the journal that shows it.",
    inLab("`lab verify` tests the cluster."),
  ]);
}

/** `earlier` are the failures of earlier runs whose task the last run has not passed. */
export function withoutFailure(
  unfinished: AnsibleRun | undefined,
  wentThrough: boolean,
  earlier: FailedTask[],
): Verdict {
  const verdict = unfinished ? brokenOff(unfinished) : ended(wentThrough);
  const notes = earlier.map(({ task }) => `An earlier run failed in "${task}", which this one has not passed.`);
  return { ...verdict, meaning: [verdict.meaning, ...notes].join(" ") };
}
