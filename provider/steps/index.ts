/** Follows each step of a run: shows its usual time, measures it, and tells `lab status` of it. */
import { hideSecrets } from "../../common/redact";
import { identify } from "../../common/resources";
import type { Follow, Timing } from "../handler";
import { type Notice, openNotice } from "../host/notices";
import { stopwatch } from "../host/wait";
import { kindOf } from "./kinds";
import { LONG_SECONDS, recordTime, usualTime } from "./measured";
import { commandOf, noticesFolder, type RunningStep, type RunNotice } from "./running";

/** A little longer than `withProgress` takes to repeat its own line. */
const SILENT_MS = 25_000;
const NOTICE_EVERY_MS = 2000;

/** A full or read-only home folder must not fail a step that has no other need of it. */
function ifPossible(write: () => void): void {
  try {
    write();
  } catch {
    // The step goes on unrecorded.
  }
}

/** Gives a function that brings this process's notice up to date. The first call puts it up, until the process ends. */
function noticeOf(steps: Set<RunningStep>): (urn: string) => void {
  let notice: Notice<RunNotice> | undefined;
  let written = "";
  const run = { command: commandOf(process.ppid), since: new Date(performance.timeOrigin).toISOString() };
  return (urn) =>
    ifPossible(() => {
      const [stack = "", project = ""] = urn.replace("urn:pulumi:", "").split("::");
      notice ??= openNotice(noticesFolder(project, stack));
      if (written === JSON.stringify([...steps])) return;
      notice.write({ ...run, steps: [...steps] });
      written = JSON.stringify([...steps]);
    });
}

export function stepFollower(): Follow {
  const steps = new Set<RunningStep>();
  const updateNotice = noticeOf(steps);

  return async ({ urn, op, inputs }, show, work) => {
    const { type, name } = identify(urn);
    // A hypervisor that does not answer is for the step itself to report.
    const kind = op === "delete" ? undefined : await kindOf({ type, name, inputs }, op).catch(() => undefined);
    const usual = kind && usualTime(kind.key, kind.published);
    const [began, elapsed] = [Date.now(), stopwatch()];
    const step: RunningStep = { name, since: new Date(began).toISOString(), usual };
    let shownAt = began;
    const showLine = (line: string): void => {
      shownAt = Date.now();
      // It comes first, since Pulumi cuts a line off at the terminal's edge.
      show(usual ? `[${usual}] ${line}` : line);
    };
    const progress = (line: string): void => {
      step.doing = hideSecrets(line);
      showLine(line);
    };
    let isTypical = true;
    const timing: Timing | undefined = kind && {
      usualOf: (part) => usualTime(`${kind.key} ${part}`),
      record: (part, seconds) => ifPossible(() => recordTime(`${kind.key} ${part}`, seconds)),
      discard: () => (isTypical = false),
    };
    const timer = setInterval(() => {
      updateNotice(urn);
      if (Date.now() - shownAt > SILENT_MS) showLine(`${step.doing ?? "Working"} [${elapsed()}]`);
    }, NOTICE_EVERY_MS);

    steps.add(step);
    updateNotice(urn);
    try {
      const result = await work({ progress, timing });
      const seconds = (Date.now() - began) / 1000;
      // Most updates find nothing to do, as when a VM runs already, and so tell nothing of those that do.
      const counts = isTypical && (op === "create" || seconds >= LONG_SECONDS);
      if (kind && counts) ifPossible(() => recordTime(kind.key, seconds));
      return result;
    } finally {
      clearInterval(timer);
      steps.delete(step);
      updateNotice(urn);
    }
  };
}
