import type { Phase } from "../../common/playbook";
import type { AnsibleLog } from "./ansible-log";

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
