/** The course of an Ansible run: which failure stopped it, and what led up to that. */
import { CAUSES } from "./causes";
import { FAILED_TASK } from "./causes/rule";
import { Findings } from "./findings";
import { DIAGNOSTIC_TASK, REPORTING_TASK } from "./markers";
import { ResultText } from "./result";

/** After an ignored wait, the installer prints diagnostics for up to this many tasks before it fails. */
const CONTEXT_TASKS = 20;
/** A task that fails on its own account has less to do with those before it. */
const NEAR_TASKS = 5;
export const MOST_HOSTS = 1000;
/** Only one failure is shown, so the text of so many is enough. */
const MOST_TEXTS = 100;

/** Where a result's lines go. Only a failure's text is kept. */
export interface Collector {
  findings: Findings;
  text?: ResultText;
}

export interface FailedTask {
  host: string | undefined;
  task: string;
  taskNumber: number;
  /** What the log showed before the task of this number has no bearing on the failure. */
  firstRelevantTask: number;
  text: ResultText;
  /** The ignored or rescued failure that this task reports. */
  earlier?: Pick<FailedTask, "task" | "taskNumber" | "text">;
  /** The findings in the task's own result. */
  inResult: Findings;
  /** The findings in the ignored results, retries and diagnostics around the task. */
  context: Findings;
  /** The host ran many more tasks, so a rescue block must have dealt with the failure. */
  rescued?: boolean;
  /** The first host of its entry in the failure summary. */
  summaryHost?: string;
  /** Whether the recap has counted the host as failed. */
  inRecap?: boolean;
}

/** A chain of failures would keep them all in memory. */
function withoutEarlier({ task, taskNumber, text }: FailedTask): FailedTask["earlier"] {
  return { task, taskNumber, text };
}

export function hostInRecap(line: string): string {
  return /(\S+) +: ok=/.exec(line.slice(0, 400))?.[1] ?? "";
}

export class AnsibleRun {
  taskNumber = 0;
  task = "";
  phase?: string;
  summaryHost?: string;
  context = new Findings();
  /** A traceback, which comes before the result that it belongs to. */
  traceback: Collector = { findings: new Findings() };
  /** The last line of that traceback, where Ansible prints no more. */
  exception?: string;
  /** The first host that the recap counts as failed. */
  failedHost?: string;
  /** Whether a recap has been read, and no task since. */
  ended = false;
  /** The last failure of each host, in the order of the log. */
  private failures = new Map<string, FailedTask>();
  /** The failures of the current task, which `...ignoring` may yet take back. */
  private taskFailures = new Map<string, FailedTask>();
  lastIgnored?: FailedTask["earlier"];
  private lastErrorTask = -Infinity;
  /** Set while the current task is being tried again. */
  retriesLeft?: string;

  startPlay(): void {
    this.startTask("");
    this.lastIgnored = undefined;
    this.context = new Findings();
    this.lastErrorTask = -Infinity;
  }

  startTask(title: string): void {
    this.endTask();
    this.taskNumber++;
    this.task = title;
    this.ended = false;
    this.exception = this.retriesLeft = undefined;
    this.traceback = { findings: new Findings() };
  }

  /** Returns where the result's text belongs. `host` is empty if the line does not name it. */
  fail(host: string): Collector {
    const failure = this.taskFailures.get(host) ?? this.newFailure(host || undefined, this.task);
    if (this.taskFailures.size < MOST_HOSTS) this.taskFailures.set(host, failure);
    failure.inResult.add(this.traceback.findings.since());
    if (this.exception) failure.text.add(`"reason": ${JSON.stringify(this.exception)}`);
    this.traceback = { findings: new Findings() };
    this.exception = this.retriesLeft = undefined;
    this.lastErrorTask = this.taskNumber;
    const isKept = this.failures.size + this.taskFailures.size <= MOST_TEXTS;
    return { findings: failure.inResult, text: isKept ? failure.text : undefined };
  }

  /** Returns where the result's text belongs, if it is a diagnostic that was printed because something has failed. */
  pass(host: string): Collector | undefined {
    const failure = this.failures.get(host);
    if (failure && !failure.inRecap && this.taskNumber - failure.taskNumber > CONTEXT_TASKS) failure.rescued = true;
    this.retriesLeft = undefined;
    // A paste may start after the error, with the journal that the installer prints.
    const followsError = this.taskNumber - this.lastErrorTask <= CONTEXT_TASKS || this.task.endsWith(": debug");
    if (!followsError || !DIAGNOSTIC_TASK.test(this.task)) return undefined;
    return { findings: failure && !failure.inRecap && !failure.rescued ? failure.context : this.context };
  }

  retry(text: string): void {
    const [, title, left = "some"] = /^(?:\[\S+\]: )?(.*?)(?: \((\d+)(?: r.*)?)?$/.exec(text) ?? [];
    // The banner may be cut off, and where skipped tasks are hidden it follows the retries.
    if (title && !this.task.includes(title)) this.task = title;
    this.retriesLeft = left;
  }

  ignore(into: Findings | undefined): void {
    for (const { inResult } of this.taskFailures.values()) into?.add(inResult.since());
    const [first] = this.taskFailures.values();
    // Diagnostics fail too when the API is away, and the wait before them is what counts.
    if (first && into && !(this.lastIgnored && DIAGNOSTIC_TASK.test(this.task) && !/wait/i.test(this.task)))
      this.lastIgnored = withoutEarlier(first);
    this.taskFailures.clear();
    this.lastErrorTask = this.taskNumber;
  }

  /** Reads one host's line. */
  recap(line: string): void {
    this.endTask();
    const host = hostInRecap(line);
    const failure = this.failures.get(host);
    const failed = /(?:unreachable|failed)=[1-9]/.test(line);
    if (failure && failed) failure.inRecap = true;
    // The failure was rescued, or belongs to an earlier run in the same log.
    else if (!failed && line.includes("failed=0")) this.failures.delete(host);
    if (!this.ended) this.phase = undefined;
    this.failedHost = (this.ended ? this.failedHost : undefined) ?? (failed ? host : undefined);
    this.ended = true;
  }

  /** Returns where the message of an entry in the failure summary belongs. The summary lists rescued tasks too. */
  summarised(task: string): Collector | undefined {
    // A paste may start in the middle of the recap, after the host that has failed.
    if (this.ended && !this.failedHost && !this.phase && this.taskNumber) return undefined;
    let failure = this.failure();
    if (!failure || ![...this.failures.values(), ...this.taskFailures.values()].includes(failure)) {
      failure = this.newFailure(this.summaryHost, task);
      this.failures.set(this.summaryHost ?? "", failure);
    } else if (!failure.task) {
      failure.task = task;
      failure.inResult.scan(`${FAILED_TASK} ${task}`, failure.taskNumber);
    }
    if (!failure.task.endsWith(task)) return undefined;
    // The first entry is that of the host which is shown.
    failure.summaryHost ??= this.summaryHost;
    return { findings: failure.inResult, text: failure.summaryHost === this.summaryHost ? failure.text : undefined };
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
      failure.context
        .since(this.lastErrorTask)
        .filter(({ cause }) => CAUSES[cause].showsWhenHealthy && CAUSES[cause].retry),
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
    context.add(this.context.since(near));
    // A check tests the result of the task just before it. A report follows the diagnostics.
    const oldest = REPORTING_TASK.test(task) && !/ (if|when) /.test(task) ? firstRelevantTask : taskNumber - 1;
    const before = rescued && !rescued.inRecap ? withoutEarlier(rescued) : this.lastIgnored;
    const earlier = before && before.taskNumber >= oldest ? before : undefined;
    return { host, task, taskNumber, firstRelevantTask, text: new ResultText(), earlier, inResult, context };
  }

  private endTask(): void {
    for (const [host, failure] of this.taskFailures) {
      for (const [other, { inRecap }] of this.failures) if (inRecap || other === host) this.failures.delete(other);
      if (this.failures.size < MOST_HOSTS) this.failures.set(host, failure);
    }
    this.taskFailures.clear();
  }
}
