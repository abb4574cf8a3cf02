import type { Phase } from "../../common/playbook";
import { hideSecrets, redact } from "../../common/redact";
import { labelled } from "./describe";
import { ResultText } from "./result";

interface HostFailure {
  host: string;
  task: string;
  phase: string | undefined;
  message: string;
  /** How many items of the task's loop have failed, or 1. */
  items: number;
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
      const { task, phase } = this;
      const known = this.lastFailures.get(host);
      const items = known?.task === task ? known.items + 1 : 1;
      const message = new ResultText().add(hideSecrets(result)).read().message;
      // A loop ends with this, and the item's own message has come before.
      if (!/"msg": ?"All items completed"/.test(result))
        this.lastFailures.set(host, { host, task, phase, message, items });
    }
    const recapped = /^(\S+)\s+: ok=.* (?:unreachable|failed)=[1-9]/.exec(line)?.[1];
    if (recapped) this.failedHosts.push(recapped);
    const unfinished = /^(\S.*?)\s+: In Progress\b/.exec(line)?.[1];
    if (unfinished) this.unfinished.push(unfinished);
  }
}

/** What failed, where and why, in a few lines. */
export function describeFailure(log: AnsibleLog): string {
  const failures = log.failures();
  if (failures.length) {
    return failures
      .map(({ task, host, message }) => labelled({ Task: task, Host: host, Message: message }))
      .join("\n\n");
  }
  const ending = log.status === undefined ? "was cut off, perhaps by a restart" : `ended with status ${log.status}`;
  return `  Ansible ${ending}. Its last lines:\n${log.tail.map((line) => `    ${redact(line).slice(0, 500)}`).join("\n")}`;
}
