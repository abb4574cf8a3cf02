/** One log, read line by line. It sorts what it finds by how near that stands to the failure. */
import { redact } from "../../common/redact";
import { type CauseId, CAUSES } from "./causes";
import { type Finding, Findings } from "./findings";
import { DAEMON_PULL, isProse, MARKER, PRE_PULL_TASK, SUCCESS } from "./markers";
import { AnsibleRun } from "./ansible-run";

/** Where the lines after a marker belong, and how they end. */
interface Body {
  into: Findings | undefined;
  shape: "json" | "yaml" | "wrapped" | "paragraph" | "block" | "summary";
  depth: number;
}

export class Transcript {
  run = new AnsibleRun();
  /** The findings outside Ansible's results: other tools' output, journals, the text of a post. */
  private outside = new Findings();
  /** The first of preflight's `FAILED [cause]` lines. */
  failedCheck?: { cause: CauseId; line: string };
  /** Whether this is our own log, and its last attempt went through. */
  succeeded = false;
  isLabLog = false;
  /** The outside findings of earlier `=== NODE: title` sections, which nothing in this one can take back. */
  private sections = new Findings();
  private body?: Body;
  /** Where the last result went, and where the last line did. */
  private result?: Findings;
  private last?: Findings;
  private inSummary = false;

  private readonly isNoEvidence = (text: string): boolean => isProse(text) || (this.isLabLog && DAEMON_PULL.test(text));

  read(line: string, continued: boolean): void {
    if (continued && this.last !== this.outside) return this.scan(line, this.last);
    const marker = MARKER.exec(line)?.groups;
    if (marker && this.readMarker(marker, line)) return;
    if (this.body && this.inBody(this.body, line)) return;
    this.body = undefined;
    if (SUCCESS.test(line)) this.outside = new Findings();
    this.scan(line, this.outside);
  }

  /** The outside findings that are not older than the failure. */
  outsideFindings(): Finding[] {
    const since = this.run.failure()?.firstRelevantTask;
    return [...this.sections.since(since), ...this.outside.since(since)];
  }

  private scan(line: string, into: Findings | undefined): void {
    this.last = into;
    into?.scan(line, this.run.taskNumber, into === this.outside ? this.isNoEvidence : undefined);
  }

  private openBody(line: string, into: Findings | undefined, shape?: Body["shape"]): void {
    this.scan(line, into);
    const end = line.trimEnd().slice(-20);
    if (end.endsWith("{")) shape = "json";
    else if (/(=>|>>|changed=\w+)$/.test(end)) shape = "yaml";
    else if (shape === "wrapped" && end.endsWith("}")) shape = undefined;
    this.body = shape && { into, shape, depth: 1 };
  }

  private inBody(body: Body, line: string): boolean {
    const text = line.trim();
    if (text.startsWith("```") || text.startsWith("$ ")) return false;
    if (body.shape === "json") {
      // A paste may cut the result short. Some print the rest of a JSON string on lines of its own.
      if (isProse(line)) return false;
      body.depth += Number(text.endsWith("{")) - Number(text.startsWith("}"));
      if (!body.depth) this.body = undefined;
    } else if (body.shape === "yaml") {
      if (text && !/^[\s`{]|^[a-z_]+:/.test(line)) return false;
    } else if (body.shape === "block") {
      if (isProse(line)) return false;
    } else if (!text || body.depth++ > 60) {
      return false;
    } else if (body.shape === "wrapped") {
      if (isProse(line)) return false;
      if (text.endsWith("}")) this.body = undefined;
    } else if (body.shape === "summary") {
      // Under Python 3 the summary has no labels, so only the position tells the task.
      if (body.depth === 3) body.into = this.run.summarised(text.replace(/^Task: +/, ""));
      if (body.depth > 3 && /^[A-Z]\w\w [ \d]\d \d\d:/.test(line)) return false;
    }
    this.scan(line, body.into);
    return true;
  }

  /** Returns false if the line only looked like a marker. */
  private readMarker(marker: Record<string, string | undefined>, line: string): boolean {
    const { run } = this;
    const { task, play, failed = marker.adHoc, passed, retry, preflight, summary } = marker;
    if (summary && !marker.entry && !this.inSummary) return false;
    if (marker.chatter) {
      this.last = undefined;
      return true;
    }
    this.body = undefined;
    this.last = this.outside;
    const context = this.isLabLog && PRE_PULL_TASK.test(run.task) ? undefined : run.context;

    if (marker.job) this.readJobLine(line);
    else if (task !== undefined) run.startTask(task.replace(/\][^\]]*$/, ""));
    else if (play) {
      this.inSummary = play === "Failure summary:";
      if (play === "PLAY [") run.startPlay();
    } else if (failed) this.openBody(line, (this.result = run.fail(failed)), "wrapped");
    else if (passed) this.openBody(line, (this.result = context && run.pass(passed)));
    else if (retry !== undefined) {
      run.retry(retry);
      this.openBody(line, context);
    } else if (marker.ignoring) run.ignore(context);
    else if (marker.recap) {
      if (run.recap(line)) this.outside = new Findings();
    } else if (marker.phase) run.phase ??= /([A-Za-z][\w -]*?) *: In Progress/.exec(line.slice(0, 200))?.[1];
    else if (summary) {
      run.summaryHost = summary;
      this.openBody(line, undefined, "summary");
    } else if (marker.exception)
      this.openBody(line, run.traceback, line.includes("The error was") ? undefined : "block");
    else if (marker.warning) this.openBody(line, context, "paragraph");
    else if (marker.block) this.openBody(line, run.taskNumber || this.result ? this.result : this.outside, "block");
    else if (preflight && Object.hasOwn(CAUSES, preflight)) {
      this.failedCheck ??= { cause: preflight as CauseId, line: redact(line.slice(0, 2000)).trim().slice(0, 400) };
    } else return false;
    return true;
  }

  private readJobLine(line: string): void {
    if (/^=== started \S+ at /.test(line)) {
      this.run = new AnsibleRun();
      this.outside = new Findings();
      this.sections = new Findings();
      this.failedCheck = undefined;
      this.succeeded = false;
    }
    if (/^=== \S+: /.test(line)) {
      this.sections.add(this.outside.since());
      this.outside = new Findings();
    }
    if (/^=== exit \d/.test(line)) this.succeeded = line.trim() === "=== exit 0";
    this.isLabLog ||= /^=== (started |playbooks |\S+: )/.test(line);
  }
}
