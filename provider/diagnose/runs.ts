/** The runs of a log that was appended to, and which of them is judged. */
import { Run } from "./run";

/** Whether a run that went through has done what the failed one could not, or has made that needless. */
function settles(later: Run, failed: Run): boolean {
  if (later.passedAwaited) return true;
  if (failed.crashed) return later.hasDoneWork || later.wentThrough;
  if (!later.wentThrough) return false;
  // Another playbook or a shorter one has not tried what failed. Of an excerpt, that cannot be told.
  const wentAsFar = later.firstPlay === failed.firstPlay && later.ansible.taskNumber >= failed.ansible.taskNumber;
  return wentAsFar || later.isExcerpt;
}

export class Runs {
  current = new Run();
  /** The last failed install before the current run, unless a later one has settled it. */
  private failed?: Run;

  /** Starts another run, unless the current one has yet to begin. */
  next(): void {
    const { current } = this;
    if (!current.isInstall && !current.hasFailed && !current.isReset) return;
    this.failed = current.isInstall && current.hasFailed ? current : this.unsettled();
    this.current = new Run(this.failed);
  }

  /** An ad hoc command does not count, and nor does an attempt that was stopped before it had done anything. */
  judged(): Run {
    const { current } = this;
    const isUnderWay = current.hasDoneWork && !current.wentThrough;
    return isUnderWay ? current : (this.unsettled() ?? current);
  }

  /** An earlier failed run whose failed task no later run has passed. */
  unsettled(): Run | undefined {
    const { current, failed } = this;
    if (!failed || (current.isInstall && current.hasFailed)) return undefined;
    return settles(current, failed) ? undefined : failed;
  }
}
