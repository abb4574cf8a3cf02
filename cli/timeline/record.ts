import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import { readJson, writeJson } from "../../common/json";
import { homePath, withScratch } from "../../common/paths";
import { shortName } from "../../common/stack-name";
import { projectName } from "../project";
import type { Pulumi } from "../pulumi";
import { type Timeline, timelineSchema } from "./steps";

export function timelinePath(stack: string): string {
  return homePath("timelines", projectName(), `${shortName(stack)}.json`);
}

export function readTimeline(stack: string): Timeline {
  const file = timelinePath(stack);
  if (!existsSync(file)) throw new LabError(`The stack ${stack} has no timeline here yet. Run: ${labCommand("up")}`);
  const { data } = timelineSchema.safeParse(readJson(file));
  if (data) return data;
  throw new LabError(`The timeline ${file} is empty or damaged. The next up that changes the lab writes a new one.`);
}

/** Runs `pulumi up` and gives its event log, as the Automation API gets it. The user's own `--event-log` wins. */
export function upWithEvents(
  pulumi: Pulumi,
  env: Record<string, string>,
  flags: string[],
): Promise<{ done: boolean; events: string }> {
  return withScratch(async (folder) => {
    const file = join(folder, "events");
    const args = ["--event-log", file, ...flags];
    const done = await pulumi.runOnTerminal("up", { ...env, PULUMI_DEBUG_COMMANDS: "true" }, args);
    return { done, events: existsSync(file) ? await readFile(file, "utf8") : "" };
  });
}

/** An `up` in which no step ran leaves the last timeline as it is. */
export function recordTimeline(stack: string, timeline: Timeline): void {
  if (timeline.steps.length) writeJson(timelinePath(stack), timeline);
}
