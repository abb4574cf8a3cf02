import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { type Invocation, stackFile } from "../invocation";
import { table } from "../table";
import { readTimeline } from "../timeline/record";
import { duration, kindOf } from "../timeline/steps";
import { timelineSvg } from "../timeline/svg";

export default function showTimeline(invocation: Invocation): void {
  const { stack, json, output, from } = invocation;
  stackFile(invocation);
  const timeline = readTimeline(stack);
  if (output) return writeFileSync(resolve(from, output), timelineSvg(timeline));
  if (json) return console.log(JSON.stringify(timeline, null, 2));
  const rows = timeline.steps.map((step) => {
    const remark = { failed: "failed", critical: "critical path", other: "" }[kindOf(step)];
    return [step.name, step.node ?? "", duration(step.start), duration(step.end - step.start), remark];
  });
  console.log(table([["STEP", "NODE", "START", "TOOK", ""], ...rows]));
}
