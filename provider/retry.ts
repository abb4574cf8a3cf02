/** Runs a playbook until it passes, carrying on from the phase that failed. */
import { basename } from "node:path";
import { AnsibleLog, describeFailure } from "../diagnose/ansible-log";
import { failedPhase, nextAttempt } from "../diagnose/phases";
import { INSTALL_LOG, Job } from "../host/job";
import { pause, stopwatch } from "../host/wait";
import { LAB } from "../plan/command";
import { digest } from "../plan/digest";
import { LabError } from "../plan/errors";
import type { Context } from "./handler";
import type { PlaybookRun } from "./types";

const RECONNECTIONS = 20;

/** Reads the job's latest attempt to its end. A broken connection costs only reading it again. */
async function watch(job: Job, run: PlaybookRun, show: (log: AnsibleLog) => void): Promise<AnsibleLog> {
  for (let tries = 0; tries < RECONNECTIONS; tries++) {
    const log = new AnsibleLog(run.phases);
    const timer = setInterval(() => show(log), 1000);
    const complete = await job.follow((line) => log.read(line)).finally(() => clearInterval(timer));
    if (complete) return log;
    await pause(2);
  }
  throw new LabError(`The connection to ${run.master.host} keeps breaking. The playbook runs on: run up again.`);
}

/** One line when the task changes, and one now and then during a long task. */
function reporter({ progress }: Context): (attempt: string) => (log: AnsibleLog) => void {
  const elapsed = stopwatch();
  let shown = { line: "", at: 0 };
  return (attempt) => (log) => {
    if (!log.remaining[0]) return;
    const line = [log.phase ?? basename(log.remaining[0]), log.task || "starting"].join(": ") + ` [${attempt}`;
    if (line === shown.line && Date.now() - shown.at < 20_000) return;
    shown = { line, at: Date.now() };
    progress(`${line}, ${elapsed()}]`);
  };
}

function where(log: AnsibleLog, { phases }: PlaybookRun): string {
  return failedPhase(log, phases)?.title ?? log.remaining[0] ?? "its start";
}

export function jobFor(name: string, { master, playbook, inventory, machines }: PlaybookRun): Job {
  return new Job(master, name, digest({ playbook, inventory, machines }));
}

/** Whether an earlier `up` has begun this run and not seen it to its end. */
export function isPending(name: string, run: PlaybookRun): Promise<boolean> {
  return jobFor(name, run).exists();
}

/** `first` are playbooks that a fresh run begins with. */
export async function runPlaybook(
  name: string,
  run: PlaybookRun,
  context: Context,
  first: string[] = [],
): Promise<void> {
  const { master, folder, playbook, phases, inventory, attempts, machines } = run;
  const job = jobFor(name, run);
  const show = reporter(context);

  // An earlier `up` may have left an attempt: still running, failed, or finished unseen.
  let log = await watch(job, run, show("attached to an earlier run"));
  for (let attempt = 1; attempt <= attempts && log.status !== 0; attempt++) {
    const resuming = log.remaining.length > 0;
    const next = resuming ? nextAttempt(log, phases) : { playbooks: [...first, playbook] };
    if (resuming) {
      const cause = log.failures()[0]?.message.split("\n")[0]?.slice(0, 200);
      context.tell(
        `Attempt ${attempt} of ${attempts} carries on from ${where(log, run)}${cause ? `, after: ${cause}` : ""}`,
      );
    }
    await job.start(folder, inventory, next);
    log = await watch(job, run, show(`attempt ${attempt} of ${attempts}`));
  }
  if (log.status === 0) return job.finish(digest(machines));

  throw new LabError(
    `${basename(playbook)} failed in ${where(log, run)}, after ${attempts} attempt${attempts === 1 ? "" : "s"}.\n` +
      `${describeFailure(log)}\nThe log is ${INSTALL_LOG} on ${master.host}: ${LAB} logs\n` +
      "The machines stay as they are, and the next up carries on from there.",
  );
}
