/** The course of an Ansible run: which failure stopped it, and what led up to that. */
import { CAUSES } from "./causes";
import { FAILED_TASK } from "./causes/rule";
import { Findings } from "./findings";
import { DIAGNOSTIC_TASK, REPORTING_TASK } from "./markers";

/** After an ignored wait, the installer prints diagnostics for up to this many tasks before it fails. */
const CONTEXT_TASKS = 20;
/** A task that fails on its own account has less to do with those before it. */
const NEAR_TASKS = 5;
const MOST_HOSTS = 1000;

export interface FailedTask {
  host: string | undefined;
  task: string;
  taskNumber: number;
  /** What the log showed before the task of this number has no bearing on the failure. */
  firstRelevantTask: number;
  /** The findings in the task's own result. */
  inResult: Findings;
  /** The findings in the ignored results, retries and diagnostics around the task. */
  context: Findings;
  /** The host ran many more tasks, so a rescue block must have dealt with the failure. */
  rescued?: boolean;
  /** Whether the recap has counted the host as failed. */
  inRecap?: boolean;
}

export class AnsibleRun {
  taskNumber = 0;
  task = "";
  phase?: string;
  summaryHost?: string;
  context = new Findings();
  /** A traceback, which comes before the result that it belongs to. */
  traceback = new Findings();
  /** Whether a recap has been read, and no task since. */
  ended = false;
  /** The last failure of each host, in the order of the log. */
  private failures = new Map<string, FailedTask>();
  /** The failures of the current task, which `...ignoring` may yet take back. */
  private taskFailures = new Map<string, FailedTask>();
  recapFailed = false;
  private lastErrorTask = -Infinity;
  private retriesLeft?: string;

  startPlay(): void {
    this.startTask("");
    this.context = new Findings();
    this.lastErrorTask = -Infinity;
  }

  startTask(title: string): void {
    this.endTask();
    this.taskNumber++;
    this.task = title;
    this.ended = false;
    this.retriesLeft = undefined;
    this.traceback = new Findings();
  }

  /** Returns where the result's text belongs. */
  fail(host: string): Findings {
    const failure = this.taskFailures.get(host) ?? this.newFailure(host, this.task);
    if (this.taskFailures.size < MOST_HOSTS) this.taskFailures.set(host, failure);
    failure.inResult.add(this.traceback.since());
    this.traceback = new Findings();
    this.retriesLeft = undefined;
    this.lastErrorTask = this.taskNumber;
    return failure.inResult;
  }

  /** Returns where the result's text belongs, if it is a diagnostic that was printed because something has failed. */
  pass(host: string): Findings | undefined {
    const failure = this.failures.get(host);
    if (failure && !failure.inRecap && this.taskNumber - failure.taskNumber > CONTEXT_TASKS) failure.rescued = true;
    this.retriesLeft = undefined;
    if (this.taskNumber - this.lastErrorTask > CONTEXT_TASKS || !DIAGNOSTIC_TASK.test(this.task)) return undefined;
    return failure && !failure.inRecap && !failure.rescued ? failure.context : this.context;
  }

  retry(text: string): void {
    const [, title, left] = /^(?:\[\S+\]: )?(.*) \((\d+) retries left/.exec(text) ?? [];
    // The banner may be cut off, and where skipped tasks are hidden it follows the retries.
    if (title && !this.task.includes(title)) this.task = title;
    this.retriesLeft = left;
  }

  ignore(into: Findings | undefined): void {
    for (const { inResult } of this.taskFailures.values()) into?.add(inResult.since());
    this.taskFailures.clear();
    this.lastErrorTask = this.taskNumber;
  }

  /** Reads one host's line. Returns whether the run counts as a success so far. */
  recap(line: string): boolean {
    this.endTask();
    const host = /(\S+) +: ok=/.exec(line.slice(0, 400))?.[1] ?? "";
    const failure = this.failures.get(host);
    const failed = /(?:unreachable|failed)=[1-9]/.test(line);
    if (failure && failed) failure.inRecap = true;
    // The failure was rescued, or belongs to an earlier run in the same log.
    else if (!failed && line.includes("failed=0")) this.failures.delete(host);
    if (!this.ended) this.phase = undefined;
    this.recapFailed = (this.ended && this.recapFailed) || failed;
    this.ended = true;
    return !this.recapFailed && !this.failures.size;
  }

  /** Returns where the message of an entry in the failure summary belongs. The summary lists rescued tasks too. */
  summarised(task: string): Findings | undefined {
    if (this.ended && !this.recapFailed) return undefined;
    const failure = this.failure();
    if (failure?.host) return !failure.task || failure.task.endsWith(task) ? failure.inResult : undefined;
    const made = this.newFailure(this.summaryHost, task);
    this.failures.set(this.summaryHost ?? "", made);
    return made.inResult;
  }

  failure(): FailedTask | undefined {
    const all = [...this.failures.values(), ...this.taskFailures.values()];
    return all.find(({ rescued }) => !rescued) ?? all.find(({ inRecap }) => inRecap) ?? this.unreportedTimeout();
  }

  /** The failure of a log that ends in a wait that has run out, before the task that would report it. */
  private unreportedTimeout(): FailedTask | undefined {
    if (this.ended) return undefined;
    const failure = this.newFailure(undefined, this.retriesLeft === "1" ? this.task : "");
    failure.inResult.add(
      failure.context.since(this.lastErrorTask).filter(({ cause }) => CAUSES[cause].passing && CAUSES[cause].retry),
    );
    return failure.inResult.since().some(({ value }) => !value) ? failure : undefined;
  }

  private newFailure(host: string | undefined, task: string): FailedTask {
    const { taskNumber } = this;
    const firstRelevantTask = taskNumber - CONTEXT_TASKS;
    const inResult = new Findings().scan(`${FAILED_TASK} ${task}`, taskNumber);
    const near = REPORTING_TASK.test(task) ? firstRelevantTask : taskNumber - NEAR_TASKS;
    const context = new Findings();
    const rescued = this.failures.get(host ?? "");
    if (rescued && !rescued.inRecap) context.add(rescued.inResult.since(near)).add(rescued.context.since(near));
    return { host, task, taskNumber, firstRelevantTask, inResult, context: context.add(this.context.since(near)) };
  }

  private endTask(): void {
    for (const [host, failure] of this.taskFailures) {
      for (const [other, { inRecap }] of this.failures) if (inRecap || other === host) this.failures.delete(other);
      if (this.failures.size < MOST_HOSTS) this.failures.set(host, failure);
    }
    this.taskFailures.clear();
  }
}
