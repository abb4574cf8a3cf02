import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { LAB } from "../../plan/command";
import { LabError } from "../../plan/errors";
import { type Invocation, stackFile } from "../invocation";
import { table } from "../table";
import { timelinePath } from "../timeline/record";
import { duration, type Timeline } from "../timeline/steps";
import { timelineSvg } from "../timeline/svg";

export default function showTimeline(invocation: Invocation): void {
  const { stack, json, output, from } = invocation;
  stackFile(invocation);
  if (!existsSync(timelinePath(stack)))
    throw new LabError(`The stack ${stack} has no timeline here yet. Run: ${LAB} up --stack ${stack}`);
  const timeline = JSON.parse(readFileSync(timelinePath(stack), "utf8")) as Timeline;
  if (output) return writeFileSync(resolve(from, output), timelineSvg(timeline));
  if (json) return console.log(JSON.stringify(timeline, null, 2));
  const rows = timeline.steps.map(({ name, node = "", start, end, failed, critical }) => [
    name,
    node,
    duration(start),
    duration(end - start),
    failed ? "failed" : critical ? "critical path" : "",
  ]);
  console.log(table([["STEP", "NODE", "START", "TOOK", ""], ...rows]));
}
