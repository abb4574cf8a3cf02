import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { homePath, withScratch } from "../../host/paths";
import { projectName } from "../project";
import type { Pulumi } from "../pulumi";
import type { LabState } from "../state";
import { type Timeline, timelineOf } from "./steps";

export function timelinePath(stack: string): string {
  return homePath("timelines", projectName(), `${stack}.json`);
}

/** Runs `pulumi up` and gives its event log, as the Automation API gets it. The user's own `--event-log` wins. */
export function upWithEvents(
  pulumi: Pulumi,
  env: Record<string, string>,
  flags: string[],
): Promise<{ done: boolean; events: string }> {
  return withScratch(async (folder) => {
    const file = join(folder, "events");
    const done = await pulumi.verb("up", { ...env, PULUMI_DEBUG_COMMANDS: "true" }, ["--event-log", file, ...flags]);
    return { done, events: existsSync(file) ? await readFile(file, "utf8") : "" };
  });
}

/** An `up` in which no step ran leaves the last timeline as it is, and gives none. */
export async function recordTimeline(
  stack: string,
  events: string,
  began: number,
  state: LabState | undefined,
  nodes: string[],
): Promise<Timeline | undefined> {
  const timeline = timelineOf(events, began, state?.needs ?? [], nodes);
  if (!timeline.steps.length) return undefined;
  await mkdir(dirname(timelinePath(stack)), { recursive: true });
  await writeFile(timelinePath(stack), JSON.stringify(timeline));
  return timeline;
}
