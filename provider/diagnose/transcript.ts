/** One log, read line by line. It sorts what it finds by how near that stands to the failure. */
import { redact } from "../../common/redact";
import type { Collector } from "./ansible-run";
import { Body } from "./body";
import { type CauseId, CAUSES } from "./causes";
import { type Finding, Findings } from "./findings";
import type { Line } from "./lines";
import { CODE_FENCE, DAEMON_PULL, isProse, MARKER, PRE_PULL_TASK, SUCCESS, YUM_SUCCESS } from "./markers";
import type { Run } from "./run";
import { Runs } from "./runs";

/** The process that `log_path` names before each line. */
function processIn(prefix: string): string | undefined {
  return / p=(\d+) /.exec(prefix)?.[1];
}

export class Transcript {
  runs = new Runs();
  /** The first of preflight's `FAILED [cause]` lines. */
  failedCheck?: { cause: CauseId; line: string };
  /** Whether this is our own log, and its last attempt went through. */
  succeeded = false;
  isLabLog = false;
  /** The outside findings of earlier `=== NODE: title` sections, which nothing in this one can take back. */
  private sections = new Findings();
  private inSection = false;
  private body?: Body;
  /** Where the last result went, and where the last line did. */
  private result?: Collector;
  private last?: Collector | "outside";
  private inSummary = false;
  /** Whether the line is in a post's code block. */
  private isQuoted = false;

  private readonly isNoEvidence = (text: string): boolean => isProse(text) || (this.isLabLog && DAEMON_PULL.test(text));

  private get run(): Run {
    return this.runs.current;
  }

  read(line: Line): void {
    const { text, repeated } = line;
    if (repeated && this.last !== "outside") return this.collect(this.last, text, text.slice(repeated));
    // What another process appends after the recap, such as the output of an ad hoc command, is no evidence.
    if (this.run.ansible.failedHost && this.run.ansible.ended && this.run.isOtherProcess(processIn(line.prefix))) {
      this.runs.next();
      this.body = this.result = undefined;
    }
    if (CODE_FENCE.test(text)) this.isQuoted = !this.isQuoted;
    const marker = MARKER.exec(text)?.groups;
    if (marker && this.readMarker(marker, line)) return;
    if (this.body?.takes(text)) return this.readBody(this.body, text);
    this.body = undefined;
    this.last = "outside";
    const { run } = this;
    if (SUCCESS.test(text) || (YUM_SUCCESS.test(text) && !run.isKubeadm)) return run.succeed();
    run.outside.scan(text, run.ansible.taskNumber, this.isNoEvidence);
    // The journals in a lab's evidence are full of errors that pass.
    if (!this.inSection) run.errors.scan(text, this.isNoEvidence, this.isQuoted);
  }

  /** The outside findings that are not older than the failure. */
  outsideFindings(): Finding[] {
    const run = this.runs.judged();
    const since = run.ansible.failure()?.firstRelevantTask;
    return [...this.sections.since(since), ...run.outside.since(since)];
  }

  private collect(into: Collector | undefined, line: string, text = `\n${line}`): void {
    this.last = into;
    into?.findings.scan(line, this.run.ansible.taskNumber);
    into?.text?.add(text);
  }

  private openBody(line: string, into: Collector | undefined, shape?: Body["shape"]): void {
    this.collect(into, line);
    this.body = Body.after(line, into, shape);
  }

  private readBody(body: Body, line: string): void {
    if (body.shape !== "summary") return this.collect(body.into, line);
    // Under Python 3 the summary has no labels, so only the position tells the task and the message.
    if (body.lines === 2) this.result = body.into = this.run.ansible.summarised(line.trim().replace(/^Task: +/, ""));
    if (body.lines > 2) this.collect(body.into, body.lines === 3 ? line.replace(/^\s*(Message:)?/, "Message: ") : line);
  }

  /** Returns false if the line only looked like a marker. */
  private readMarker(marker: Record<string, string | undefined>, { text: line, prefix }: Line): boolean {
    const { task, play, passed, retry, preflight, summary = marker.hosts } = marker;
    const failed = marker.failed ?? marker.adHoc ?? marker.anyHost ?? marker.noHost;
    if (marker.summary && !marker.entry && !this.inSummary) return false;
    if ((marker.message || marker.check || marker.field) && this.body) return false;
    if (marker.kubeadm || marker.reset) return this.readKubeadm(Boolean(marker.reset));
    if (marker.field && (!this.result || this.last !== this.result)) return false;
    if (marker.crash) return this.readCrash();
    if (marker.adHoc && this.run.ansible.ended) this.runs.next();
    if (marker.chatter) {
      this.last = undefined;
      return true;
    }
    this.body = undefined;
    this.last = "outside";
    if (play === "PLAY [") this.startPlay(line, prefix);
    const { ansible } = this.run;
    const context = this.isLabLog && PRE_PULL_TASK.test(ansible.task) ? undefined : { findings: ansible.context };

    if (marker.job) this.readJobLine(line);
    else if (task !== undefined) this.run.startTask(task.replace(/ ?\][^\]]*$/, ""));
    else if (play) this.inSummary = play === "Failure summary:";
    else if (marker.interrupted) this.run.interrupted = true;
    else if (failed !== undefined) this.openBody(line, (this.result = ansible.fail(failed.trim())), "wrapped");
    else if (passed) {
      // A check passes by being skipped.
      this.run.notePass(passed);
      this.openBody(line, (this.result = context && ansible.pass(passed)));
    } else if (retry !== undefined) {
      ansible.retry(retry);
      this.openBody(line, context);
    } else if (marker.ignoring) this.run.ignore(context?.findings);
    else if (marker.recap) this.run.recap(line);
    else if (marker.phase) ansible.phase ??= /([A-Za-z][\w -]*?) *: In Progress/.exec(line.slice(0, 200))?.[1];
    else if (summary) {
      ansible.summaryHost = summary;
      this.openBody(line, undefined, "summary");
    } else if (marker.message)
      this.openBody(line, (this.result = ansible.summarised(marker.summaryTask ?? "")), "paragraph");
    else if (marker.field) this.openBody(line, this.result, "paragraph");
    else if (marker.check) this.openBody(line, (this.result ??= ansible.summarised("")), "paragraph");
    else if (marker.exception) {
      ansible.exception = /The error was: (.{1,2000})/.exec(line)?.[1];
      // This is all there is of a log that is cut off before the result.
      this.run.errors.scan(line, this.isNoEvidence);
      this.openBody(line, ansible.traceback, ansible.exception ? undefined : "block");
    } else if (marker.warning) this.openBody(line, context, "paragraph");
    else if (marker.block && (ansible.taskNumber || this.result)) this.openBody(line, this.result, "block");
    else if (preflight && Object.hasOwn(CAUSES, preflight)) {
      this.failedCheck ??= { cause: preflight as CauseId, line: redact(line.slice(0, 2000)).trim().slice(0, 400) };
    } else return false;
    return true;
  }

  private startPlay(line: string, prefix: string): void {
    const process = processIn(prefix);
    // One attempt of ours may run several playbooks, and its own lines say how it ended.
    if (!this.isLabLog && this.run.isOverAt(line, process)) this.runs.next();
    this.run.startPlay(line, process);
  }

  /** The line is read on as any other. */
  private readKubeadm(isReset: boolean): false {
    if (this.body || this.isLabLog || this.run.ansible.taskNumber) return false;
    if (isReset) this.run.noteReset();
    else {
      if (this.run.isKubeadm || this.run.isReset) this.runs.next();
      this.run.isKubeadm = true;
    }
    return false;
  }

  /** The line is read on as any other. After a recap, it is from the next start of Ansible. */
  private readCrash(): false {
    if (this.body && this.body.shape !== "paragraph") return false;
    this.body = undefined;
    if (this.run.ansible.ended && !this.isLabLog) this.runs.next();
    this.run.crashed = true;
    return false;
  }

  private readJobLine(line: string): void {
    if (/^=== started \S+ at /.test(line)) {
      this.runs = new Runs();
      this.sections = new Findings();
      this.failedCheck = undefined;
      this.succeeded = false;
    }
    this.isLabLog ||= /^=== (started \S+ at |playbooks |\S+: (host name$|journal|no evidence))/.test(line);
    this.inSection = this.isLabLog && /^=== \S+: /.test(line);
    if (this.inSection) {
      this.sections.add(this.run.outside.since());
      this.run.outside = new Findings();
    }
    if (/^=== exit \d/.test(line)) this.succeeded = line.trim() === "=== exit 0";
  }
}
