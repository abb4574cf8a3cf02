/** One run of an installer in a log: its tasks, what was printed beside them, and how far it came. */
import { AnsibleRun, hostInRecap, MOST_HOSTS } from "./ansible-run";
import { ERROR, ErrorLines } from "./error-lines";
import { Findings } from "./findings";

/** Every playbook of openshift-ansible has this play once. */
const OPENING_PLAY = "PLAY [Initialization Checkpoint Start]";

export class Run {
  readonly ansible = new AnsibleRun();
  /** The findings and the errors outside Ansible's results: other tools' output, journals, the text of a post. */
  outside = new Findings();
  errors = new ErrorLines();
  interrupted = false;
  isKubeadm = false;
  isReset = false;
  /** Whether a task has passed, beyond gathering facts. */
  hasDoneWork = false;
  /** Whether the awaited task has passed. */
  passedAwaited = false;
  firstPlay?: string;
  /** Whether the recap counts more tasks than the log shows. */
  isExcerpt = false;
  private toolSucceeded = false;
  /** Ansible's process, where `log_path` names it. */
  private process?: string;
  private hasOpened = false;

  /** Whether Ansible itself has given up, as on a playbook that it cannot read. */
  crashed = false;
  /** The hosts that the recap names. */
  private readonly hosts = new Set<string>();
  private readonly awaited?: { task: string; host?: string; otherHosts: Set<string> };

  /** `failed` is an earlier run, whose failed task this one may pass. */
  constructor(failed?: Run) {
    const failure = failed?.ansible.failure();
    this.awaited = failed && failure && { task: failure.task, host: failure.host, otherHosts: failed.hosts };
  }

  /** Whether it is more than ad hoc commands. */
  get isInstall(): boolean {
    return this.ansible.taskNumber > 0 || this.ansible.ended || this.isKubeadm || this.crashed;
  }

  get hasFailed(): boolean {
    if (this.ansible.failure() ?? this.ansible.failedHost ?? this.crashed) return true;
    return this.isKubeadm && (this.errors.gravity >= ERROR || this.outside.since().length > 0);
  }

  get wentThrough(): boolean {
    const { ended, failedHost, taskNumber } = this.ansible;
    return ended ? !failedHost : this.toolSucceeded && !taskNumber;
  }

  isOtherProcess(process: string | undefined): boolean {
    return Boolean(process && this.process && process !== this.process);
  }

  /** Whether the play of this banner belongs to another run. */
  isOverAt(banner: string, process: string | undefined): boolean {
    const opensAgain = this.hasOpened && banner.includes(OPENING_PLAY);
    return this.ansible.ended || this.crashed || this.interrupted || this.isOtherProcess(process) || opensAgain;
  }

  startPlay(banner: string, process: string | undefined): void {
    this.ansible.startPlay();
    this.process = process;
    this.firstPlay ??= /PLAY \[(.{0,200})\]/.exec(banner)?.[1];
    this.hasOpened ||= banner.includes(OPENING_PLAY);
  }

  startTask(title: string): void {
    this.ansible.startTask(title);
    // An error that the run has survived is not why it stopped.
    if (this.errors.message) this.errors = new ErrorLines();
  }

  ignore(into: Findings | undefined): void {
    this.ansible.ignore(into);
    this.errors = new ErrorLines();
  }

  /** The current task has passed on a host. */
  notePass(host: string): void {
    const { task } = this.ansible;
    this.hasDoneWork ||= !/^(Gathering Facts|setup)$/.test(task);
    // The failure summary gives a title without its role.
    if (!this.awaited || ![task, task.replace(/^\S+ : /, "")].includes(this.awaited.task)) return;
    // A name that the earlier run did not have may be the failed host's new one.
    this.passedAwaited ||= host === this.awaited.host || (host !== "localhost" && !this.awaited.otherHosts.has(host));
  }

  /** Reads one host's line. */
  recap(line: string): void {
    this.ansible.recap(line);
    if (this.hosts.size < MOST_HOSTS) this.hosts.add(hostInRecap(line));
    this.isExcerpt ||= Number(/: ok=(\d+)/.exec(line)?.[1]) > this.ansible.taskNumber;
    if (!this.ansible.failedHost && !this.ansible.failure()) this.succeed();
  }

  /** `kubeadm reset` has preflight checks too, and errors that are of no interest. */
  noteReset(): void {
    if (this.hasFailed) return;
    this.isKubeadm = false;
    this.isReset = true;
  }

  /** A tool has said that all is well, whatever it printed before. */
  succeed(): void {
    this.outside = new Findings();
    this.errors = new ErrorLines();
    this.toolSucceeded = true;
  }
}
