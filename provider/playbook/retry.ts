/** Runs a playbook until it passes, carrying on from the phase that failed for as long as the diagnosis gives hope. */
import { basename } from "node:path";
import { labCommand } from "../../common/command";
import { digest } from "../../common/digest";
import { LabError } from "../../common/errors";
import type { PlaybookRun } from "../../common/playbook";
import { redact } from "../../common/redact";
import { diagnose, type Diagnosis } from "../diagnose";
import { type AnsibleLog, describeFailure } from "../diagnose/ansible-log";
import { describeCause } from "../diagnose/describe";
import { failedPhase, nextAttempt } from "../diagnose/phases";
import type { Context } from "../handler";
import { withProgress } from "../host/wait";
import { collectEvidence, runNodeChecks } from "../preflight/nodes";
import { requireNoFailure } from "../preflight/results";
import { withSharedConnection } from "../ssh";
import { INSTALL_LOG, Job } from "./job";
import { cameBackUnchanged } from "./repeat";
import { watcher } from "./watch";

/** Causes that a playbook can bring about, and that only another run of it then cures. */
const CURED_BY_PLAYBOOK = ["runtime-down", "dns-broken"];

function failedStep(log: AnsibleLog, { phases }: PlaybookRun): string {
  return failedPhase(log, phases)?.title ?? log.remaining[0] ?? "its start";
}

export function jobFor(name: string, { master, playbook, inventory, files, machines }: PlaybookRun): Job {
  return new Job(master, name, digest({ playbook, inventory, files, machines }));
}

function failure(
  run: PlaybookRun,
  log: AnsibleLog,
  diagnosis: Diagnosis,
  attempts: number,
  unchanged = false,
): LabError {
  const count = `${attempts} attempt${attempts === 1 ? "" : "s"}`;
  const verdict = diagnosis.retry ? "" : " Another would fail in the same way.";
  const repeat = unchanged
    ? " It has failed exactly as the attempt before it, so more attempts alone are unlikely to help."
    : "";
  const message = [
    `${basename(run.playbook)} failed in ${failedStep(log, run)}, after ${count}.${verdict}${repeat}`,
    log.status === undefined && !diagnosis.retry
      ? "  Its wait was ended early, since the master already shows why."
      : describeFailure(log),
    describeCause(diagnosis),
    `The log is ${INSTALL_LOG} on ${run.master.host}: ${labCommand("logs")}`,
    "The machines stay as they are, and the next up carries on from there.",
  ];
  return new LabError(redact(message.join("\n")));
}

async function requireFitNodes(job: Job, { playbook, inspection }: PlaybookRun, context: Context): Promise<void> {
  const line = (): string => "Checking the nodes";
  const results = await withProgress(context.progress, line, () => runNodeChecks(inspection, true));
  const curable = results.filter(({ cause = "" }) => CURED_BY_PLAYBOOK.includes(cause));
  if (curable.length && (await job.anyRan())) for (const result of curable) result.status = "warning";
  requireNoFailure(results, `${basename(playbook)} would fail, so it was not started:`, context.warn);
}

/** `first` are playbooks that a fresh run begins with. */
export function runPlaybook(name: string, run: PlaybookRun, context: Context, first: string[] = []): Promise<void> {
  return withSharedConnection(run.master, () => attemptAll(name, run, context, first));
}

async function attemptAll(name: string, run: PlaybookRun, context: Context, first: string[]): Promise<void> {
  const { folder, playbook, phases, inventory, attempts, machines, inspection } = run;
  const job = jobFor(name, run);
  const watch = watcher(job, run, context);

  // An earlier `up` may have left an attempt: still running, failed, or finished unseen.
  let { log, verdict } = await watch("attached to an earlier run");
  if (verdict) throw failure(run, log, verdict, 1);
  if (log.remaining.length || first.length) context.timing?.discard();
  if (log.status !== 0) await requireFitNodes(job, run, context);
  // The first attempt is made whatever stopped the last run, since the user may have mended that.
  let attempt = 1;
  let unchanged = false;
  // Each phase has its own attempts, so that a slow early one does not use up those of the rest.
  const failuresByPhase = new Map<string, number>();
  while (log.status !== 0) {
    const resuming = log.remaining.length > 0;
    if (resuming) {
      context.timing?.discard();
      const known = verdict && verdict.cause !== "unknown" ? verdict.cause : undefined;
      const cause = known ?? log.failures()[0]?.message.split("\n")[0]?.slice(0, 200);
      const after = cause ? `, after: ${cause}` : "";
      const repeat = unchanged ? " (the same failure as before, with nothing gained)" : "";
      context.tell(`Attempt ${attempt} of ${attempts} carries on from ${failedStep(log, run)}${after}${repeat}`);
    }
    const before = log;
    await job.start(folder, inventory, resuming ? nextAttempt(log, phases) : { playbooks: [...first, playbook] });
    ({ log, verdict } = await watch(`attempt ${attempt} of ${attempts}`, resuming ? undefined : context.timing));
    if (log.status === 0) break;
    unchanged = cameBackUnchanged(before, log);
    context.progress("Collecting evidence from the nodes");
    // An attempt that was cut off has not failed, whatever it had printed by then.
    verdict ??=
      log.status === undefined ? diagnose() : diagnose(log.text(), ...(await collectEvidence(inspection, log.started)));
    const step = failedStep(log, run);
    const failures = (failuresByPhase.get(step) ?? 0) + 1;
    failuresByPhase.set(step, failures);
    if (!verdict.retry || failures >= attempts) throw failure(run, log, verdict, failures, unchanged);
    attempt = failures + 1;
  }
  await job.finish(digest(machines));
}
