import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { type Invocation, stackFile } from "../invocation";
import { table } from "../table";
import { readTimeline } from "../timeline/record";
import { duration } from "../timeline/steps";
import { timelineSvg } from "../timeline/svg";

export default function showTimeline(invocation: Invocation): void {
  const { stack, json, output, from } = invocation;
  stackFile(invocation);
  const timeline = readTimeline(stack);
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
