/** Follows an attempt, shows its progress, and ends a wait that cannot succeed. */
import { basename } from "node:path";
import { LabError } from "../../common/errors";
import type { PlaybookRun } from "../../common/playbook";
import { type Diagnosis, hopeless } from "../diagnose";
import { AnsibleLog } from "../diagnose/ansible-log";
import type { Context, Timing } from "../handler";
import { pause, stopwatch } from "../host/wait";
import { collectEvidence } from "../preflight/nodes";
import type { Job } from "./job";

const RECONNECTIONS = 20;
const LOOK_EVERY_MS = 30_000;

interface Watched {
  log: AnsibleLog;
  /** Why the attempt was stopped, if it was. */
  verdict?: Diagnosis;
  /** Set when the following has ended. A job of this name is then a later attempt, and must not be stopped. */
  over?: true;
}

/** One line when the task changes, and one now and then during a long task. */
function reporter({ progress, timing }: Context): (attempt: string, log: AnsibleLog) => void {
  const elapsed = stopwatch();
  let shown = { line: "", at: 0 };
  return (attempt, log) => {
    if (!log.remaining[0]) return;
    const usual = log.phase && timing?.usualOf(log.phase);
    const part = usual ? `${log.phase} (${usual})` : (log.phase ?? basename(log.remaining[0]));
    const line = `${part}: ${log.task || "starting"} [${attempt}`;
    if (line === shown.line && Date.now() - shown.at < 20_000) return;
    shown = { line, at: Date.now() };
    progress(`${line}, ${elapsed()}]`);
  };
}

/** Gives a function to call after each line of a log that is read as it is written. It records the phases that pass. */
export function phaseTimer(log: AnsibleLog, timing: Timing, now: () => number = Date.now): () => void {
  let current: { phase?: string; since: number } = { since: now() };
  return () => {
    const phase = log.status === undefined ? log.phase : undefined;
    if (phase === current.phase) return;
    if (current.phase && !log.status) timing.record(current.phase, (now() - current.since) / 1000);
    current = { phase, since: now() };
  };
}

/** Gives a function to call every second. While the log waits for the control plane, it asks the master why. */
function hopelessWaitStopper(job: Job, { inspection, waits }: PlaybookRun, watched: Watched): () => Promise<void> {
  const { log } = watched;
  const waiting = (): boolean => log.status === undefined && waits.some((task) => log.task.includes(task));
  let due = 0;
  return async () => {
    if (!waiting() || Date.now() < due) return;
    due = Infinity;
    const began = Date.now();
    const [evidence = ""] = await collectEvidence({ ...inspection, nodes: inspection.nodes.slice(0, 1) }, log.started);
    const verdict = hopeless(evidence);
    if (verdict && waiting() && !watched.over) {
      watched.verdict = verdict;
      await job.stop();
    } else {
      // Gathering evidence takes processor time from the control plane, so a slow master is asked less often.
      due = Date.now() + Math.max(LOOK_EVERY_MS, 10 * (Date.now() - began));
    }
  };
}

/**
 * Gives a function that reads the job's latest attempt to its end. A broken connection costs only reading it again.
 * `timing` is given for an attempt that has only just started, and that has all its work still to do.
 */
export function watcher(
  job: Job,
  run: PlaybookRun,
  context: Context,
): (attempt: string, timing?: Timing) => Promise<Watched> {
  const show = reporter(context);
  return async (attempt, timing) => {
    for (let tries = 0; tries < RECONNECTIONS; tries++) {
      const watched: Watched = { log: new AnsibleLog(run.phases) };
      const look = hopelessWaitStopper(job, run, watched);
      const timer = setInterval(() => {
        show(attempt, watched.log);
        // An error in reaching the master also ends `follow`, which deals with it.
        look().catch(() => undefined);
      }, 1000);
      // A log that is read again arrives all at once.
      const timePhases = timing && tries === 0 ? phaseTimer(watched.log, timing) : undefined;
      const read = (line: string): void => {
        watched.log.read(line);
        timePhases?.();
      };
      const complete = await job.follow(read).finally(() => clearInterval(timer));
      watched.over = true;
      if (complete) return watched;
      await pause(2);
    }
    throw new LabError(`The connection to ${run.master.host} keeps breaking. The playbook runs on: run up again.`);
  };
}
