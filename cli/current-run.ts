/** Finds the run that is changing a stack now. A run that has died is none. */
import { identify } from "../common/resources";
import { openNotice, readNotices } from "../provider/host/notices";
import { formatSeconds } from "../provider/host/wait";
import { noticesFolder, type RunningStep, type RunNotice } from "../provider/steps/running";
import { projectName } from "./project";
import type { LabState } from "./state";

/** Lets `lab status` know of an `up` from its set-up on, which is before Pulumi has started. */
export async function announcingUp<T>(stack: string, work: () => Promise<T>): Promise<T> {
  const notice = openNotice<RunNotice>(noticesFolder(projectName(), stack));
  notice.write({ command: "up", since: new Date(performance.timeOrigin).toISOString(), steps: [] });
  return work().finally(() => notice.remove());
}

/** What `lab up` and our plugin say of themselves. */
export function runNotices(stack: string): RunNotice[] {
  return readNotices(noticesFolder(projectName(), stack));
}

/** Other providers' steps are known only from the state. That also keeps a dead run's, even when they have been redone. */
function otherProvidersSteps({ pending, resources }: LabState): RunningStep[] {
  return pending
    .filter(({ urn }) => !identify(urn).type.startsWith("okd-lab:"))
    .filter(({ type, urn }) => type !== "creating" || !resources.some((resource) => resource.urn === urn))
    .map(({ urn }) => ({ name: identify(urn).name }));
}

/** One run may have given several notices. The first of them has its start. */
export function currentRun(notices: RunNotice[], state?: LabState): RunNotice | undefined {
  const [first] = notices.toSorted((a, b) => Date.parse(a.since) - Date.parse(b.since));
  if (!first) return undefined;
  return { ...first, steps: [...notices.flatMap(({ steps }) => steps), ...(state ? otherProvidersSteps(state) : [])] };
}

function timeSince(time: string): string {
  return formatSeconds(Math.max(Math.round((Date.now() - Date.parse(time)) / 1000), 0));
}

export function describeRun({ command, since, steps }: RunNotice): string {
  const started = `${since.slice(0, 19).replace("T", " ")} UTC`;
  const lines = steps.map((step) => {
    const times = step.since ? ` (${[timeSince(step.since), ...(step.usual ? [step.usual] : [])].join("; ")})` : "";
    return `  ${step.name}${times}${step.doing ? `: ${step.doing}` : ""}`;
  });
  const heading = `${command === "up" ? "An" : "A"} ${command} is running, since ${started} (${timeSince(since)}).`;
  return [lines.length ? `${heading} It is at:` : heading, ...lines].join("\n");
}
