/** The course of an Ansible run: which failure stopped it, and what led up to that. */
import { CAUSES } from "./causes";
import { FAILED_TASK } from "./causes/rule";
import { Findings } from "./findings";
import { DIAGNOSTIC_TASK, REPORTING_TASK } from "./markers";

/** After an ignored wait, the installer prints diagnostics for up to this many tasks before it fails. */
const LEAD_TASKS = 20;
/** A task that fails on its own account has less to do with those before it. */
const NEAR_TASKS = 5;
const MOST_HOSTS = 1000;

export interface Failure {
  host: string | undefined;
  task: string;
  at: number;
  /** The task from which on the log bears on this failure. */
  since: number;
  /** In the task's own result. */
  own: Findings;
  /** In the ignored results, retries and diagnostics around it. */
  lead: Findings;
  /** The host went on for long, so a rescue block has dealt with it. */
  outlived?: boolean;
  /** The recap has counted it. */
  counted?: boolean;
}

export class Run {
  /** The number of the current task. */
  at = 0;
  task = "";
  phase?: string;
  summaryHost?: string;
  lead = new Findings();
  /** A traceback, which comes before the result that it belongs to. */
  pending = new Findings();
  /** Whether a recap has been read, and no task since. */
  ended = false;
  /** The last one of each host, in the order of the log. */
  private failures = new Map<string, Failure>();
  /** Those of this task, which `...ignoring` may yet take back. */
  private open = new Map<string, Failure>();
  recapFailed = false;
  private stumbledAt = -Infinity;
  private lastRetry?: string;

  startPlay(): void {
    this.startTask("");
    this.lead = new Findings();
    this.stumbledAt = -Infinity;
  }

  startTask(title: string): void {
    this.settle();
    this.at++;
    this.task = title;
    this.ended = false;
    this.lastRetry = undefined;
    this.pending = new Findings();
  }

  /** Returns where the result's text belongs. */
  fail(host: string): Findings {
    const failure = this.open.get(host) ?? this.newFailure(host, this.task);
    if (this.open.size < MOST_HOSTS) this.open.set(host, failure);
    failure.own.add(this.pending.since());
    this.pending = new Findings();
    this.lastRetry = undefined;
    this.stumbledAt = this.at;
    return failure.own;
  }

  /** Returns where the result's text belongs, if it is a diagnostic that was printed because something has failed. */
  pass(host: string): Findings | undefined {
    const failure = this.failures.get(host);
    if (failure && !failure.counted && this.at - failure.at > LEAD_TASKS) failure.outlived = true;
    this.lastRetry = undefined;
    if (this.at - this.stumbledAt > LEAD_TASKS || !DIAGNOSTIC_TASK.test(this.task)) return undefined;
    return failure && !failure.counted && !failure.outlived ? failure.lead : this.lead;
  }

  retry(text: string): void {
    const [, title, left] = /^(?:\[\S+\]: )?(.*) \((\d+) retries left/.exec(text) ?? [];
    // The banner may be cut off, and where skipped tasks are hidden it follows the retries.
    if (title && !this.task.includes(title)) this.task = title;
    this.lastRetry = left;
  }

  ignore(into: Findings | undefined): void {
    for (const { own } of this.open.values()) into?.add(own.since());
    this.open.clear();
    this.stumbledAt = this.at;
  }

  /** Reads one host's line. Returns whether the run counts as a success so far. */
  recap(line: string): boolean {
    this.settle();
    const host = /(\S+) +: ok=/.exec(line.slice(0, 400))?.[1] ?? "";
    const failure = this.failures.get(host);
    const failed = /(?:unreachable|failed)=[1-9]/.test(line);
    if (failure && failed) failure.counted = true;
    // It was rescued, or belongs to an earlier run in the same log.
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
    if (failure?.host) return !failure.task || failure.task.endsWith(task) ? failure.own : undefined;
    const made = this.newFailure(this.summaryHost, task);
    this.failures.set(this.summaryHost ?? "", made);
    return made.own;
  }

  failure(): Failure | undefined {
    const all = [...this.failures.values(), ...this.open.values()];
    return all.find(({ outlived }) => !outlived) ?? all.find(({ counted }) => counted) ?? this.cutOff();
  }

  /** A log that ends in a wait that has run out, before the task that would report it. */
  private cutOff(): Failure | undefined {
    if (this.ended) return undefined;
    const failure = this.newFailure(undefined, this.lastRetry === "1" ? this.task : "");
    failure.own.add(
      failure.lead.since(this.stumbledAt).filter(({ cause }) => CAUSES[cause].passing && CAUSES[cause].retry),
    );
    return failure.own.since().some(({ value }) => !value) ? failure : undefined;
  }

  private newFailure(host: string | undefined, task: string): Failure {
    const { at } = this;
    const since = at - LEAD_TASKS;
    const own = new Findings().scan(`${FAILED_TASK} ${task}`, at);
    const near = REPORTING_TASK.test(task) ? since : at - NEAR_TASKS;
    const before = this.failures.get(host ?? "");
    const rescued = before && !before.counted ? [...before.own.since(near), ...before.lead.since(near)] : [];
    return { host, task, at, since, own, lead: new Findings().add(rescued).add(this.lead.since(near)) };
  }

  private settle(): void {
    for (const [host, failure] of this.open) {
      for (const [other, { counted }] of this.failures) if (counted || other === host) this.failures.delete(other);
      if (this.failures.size < MOST_HOSTS) this.failures.set(host, failure);
    }
    this.open.clear();
  }
}
