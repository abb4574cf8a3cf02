import type { AnsibleLog } from "./ansible-log";

/** A part of a playbook from which a run can carry on. */
export interface Phase {
  /** As `INSTALLER STATUS` prints it. */
  title: string;
  /** The banner that opens it in the log. */
  marker: string;
  /** The playbooks that redo it and all that follows. Without them, the playbook that failed runs again. */
  resume?: string[];
  /** A script that waits until it is worth another try. */
  settle?: string;
}

/** Playbooks to run one after the other. */
export interface Attempt {
  playbooks: string[];
  settle?: string;
}

/**
 * The earliest phase that did not finish on every host. The status alone is not enough:
 * when one worker fails, the others carry on and every phase says `Complete`.
 */
export function failedPhase(log: AnsibleLog, phases: Phase[]): Phase | undefined {
  const titles = [...log.unfinished, ...log.failures().map(({ phase }) => phase)];
  return phases.find(({ title }) => (titles.length ? titles : [log.phase]).includes(title));
}

/** What to run after the attempt that wrote this log has failed. */
export function nextAttempt(log: AnsibleLog, phases: Phase[]): Attempt {
  const phase = failedPhase(log, phases);
  return { playbooks: phase?.resume ?? log.remaining, settle: phase?.settle };
}
