import type { Phase } from "../../common/playbook";
import { redact } from "../../common/redact";
import { labelled } from ".";

interface HostFailure {
  host: string;
  task: string;
  phase: string | undefined;
  /** Secrets are taken out at once, since a shortened message may hold only a part of one. */
  message: string;
}

/** The text in a failed task's result, which is JSON. */
function messageIn(result: string): string {
  try {
    const { msg, stderr, module_stderr, stdout, checks } = JSON.parse(result) as Record<string, unknown>;
    // A health check's own message says only that one or more have failed.
    const reasons = Object.entries((checks ?? {}) as Record<string, { failed?: boolean; msg?: string }>)
      .filter(([, check]) => check.failed)
      .map(([name, check]) => `${name}: ${check.msg}`);
    const parts = [msg, ...reasons, stderr || module_stderr || stdout].filter(
      (part) => part && part !== "non-zero return code",
    );
    const text = parts.map((part) => (typeof part === "string" ? part.trim() : JSON.stringify(part))).join("\n");
    return text || result;
  } catch {
    return result;
  }
}

/** The output of one attempt, read line by line: Ansible's, and the `===` lines of provider/playbook/job.sh. */
export class AnsibleLog {
  /** The playbook that started last, and those after it. */
  remaining: string[] = [];
  /** The attempt's exit status, once it has ended. */
  status?: number;
  /** When the attempt began, by the master's clock. */
  started?: string;
  phase?: string;
  task = "";
  /** Phases that `INSTALLER STATUS` lists as in progress. */
  unfinished: string[] = [];
  /** The last lines, for a failure outside any task. */
  tail: string[] = [];
  private lines: string[] = [];
  private lastFailures = new Map<string, HostFailure>();
  private failedHosts: string[] = [];

  constructor(private readonly phases: Phase[]) {}

  read(line: string): this {
    this.lines.push(line);
    const [, word, rest = ""] = /^=== (started|playbooks|waiting|exit) (.*)$/.exec(line) ?? [];
    if (word === "started") this.started = rest.split(" ").at(-1);
    else if (word === "playbooks") this.begin(rest.split(" "));
    else if (word === "waiting") this.task = `waiting ${rest}`;
    else if (word === "exit") this.status = Number(rest);
    else if (line.trim()) this.readAnsible(line);
    return this;
  }

  text(): string {
    return this.lines.join("\n");
  }

  /** What stopped each host that the recap counts as failed. Ignored and rescued errors are left out that way. */
  failures(): HostFailure[] {
    return this.failedHosts.flatMap((host) => this.lastFailures.get(host) ?? []);
  }

  private begin(playbooks: string[]): void {
    this.remaining = playbooks;
    this.phase = undefined;
    this.task = "";
    this.unfinished = [];
    this.failedHosts = [];
    this.lastFailures.clear();
  }

  private readAnsible(line: string): void {
    this.tail = [...this.tail.slice(-9), line];
    this.phase = this.phases.find(({ marker }) => line.startsWith(marker))?.title ?? this.phase;
    this.task = /^(?:TASK|RUNNING HANDLER) \[(.*)\](?: \**)?$/.exec(line)?.[1] ?? this.task;

    const [, host, result = ""] = /^(?:fatal|failed): \[([^\] ]+).*? => (\{.*)$/.exec(line) ?? [];
    if (host) {
      const failure = { host, task: this.task, phase: this.phase, message: redact(messageIn(result)) };
      // A loop ends with this, and the item's own message has come before.
      if (!failure.message.startsWith("All items completed")) this.lastFailures.set(host, failure);
    }
    const recapped = /^(\S+)\s+: ok=.* (?:unreachable|failed)=[1-9]/.exec(line)?.[1];
    if (recapped) this.failedHosts.push(recapped);
    const unfinished = /^(\S.*?)\s+: In Progress\b/.exec(line)?.[1];
    if (unfinished) this.unfinished.push(unfinished);
  }
}

const MESSAGE_LINES = 12;

/** A tool's error comes last, after any amount of output. */
function lastLines(message: string): string {
  const lines = message.split("\n").filter((line) => line.trim());
  const shown = lines.slice(-MESSAGE_LINES).map((line) => (line.length > 500 ? `${line.slice(0, 500)}…` : line));
  return [...(lines.length > MESSAGE_LINES ? [lines[0]?.slice(0, 500), "[…]"] : []), ...shown].join("\n");
}

/** What failed, where and why, in a few lines. */
export function describeFailure(log: AnsibleLog): string {
  const failures = log.failures();
  if (failures.length) {
    return failures
      .map(({ task, host, message }) => labelled({ Task: task, Host: host, Message: lastLines(message) }))
      .join("\n\n");
  }
  const ending = log.status === undefined ? "was cut off, perhaps by a restart" : `ended with status ${log.status}`;
  return `  Ansible ${ending}. Its last lines:\n${log.tail.map((line) => `    ${redact(line).slice(0, 500)}`).join("\n")}`;
}
