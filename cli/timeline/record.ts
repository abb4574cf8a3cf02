import { existsSync, readFileSync } from "node:fs";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import { homePath, withScratch } from "../../common/paths";
import { shortName } from "../../common/stack-name";
import { projectName } from "../project";
import type { Pulumi } from "../pulumi";
import type { LabState } from "../state";
import { type Timeline, timelineOf, timelineSchema } from "./steps";

export function timelinePath(stack: string): string {
  return homePath("timelines", projectName(), `${shortName(stack)}.json`);
}

export function readTimeline(stack: string): Timeline {
  const file = timelinePath(stack);
  if (!existsSync(file)) throw new LabError(`The stack ${stack} has no timeline here yet. Run: ${labCommand("up")}`);
  const text = readFileSync(file, "utf8");
  try {
    return timelineSchema.parse(JSON.parse(text));
  } catch {
    throw new LabError(`The timeline ${file} is empty or damaged. The next up that changes the lab writes a new one.`);
  }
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

/** An `up` in which no step ran leaves the last timeline as it is, and gives none. */
export async function recordTimeline(
  stack: string,
  events: string,
  began: number,
  state: Pick<LabState, "needs"> | undefined,
  nodes: string[],
): Promise<Timeline | undefined> {
  const timeline = timelineOf(events, began, state?.needs ?? [], nodes);
  if (!timeline.steps.length) return undefined;
  const file = timelinePath(stack);
  await mkdir(dirname(file), { recursive: true });
  // A kill or a full disk then leaves the last timeline whole.
  await writeFile(`${file}.new`, JSON.stringify(timeline));
  await rename(`${file}.new`, file);
  return timeline;
}
