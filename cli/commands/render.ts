import { hostsLines } from "../../distributions/summary";
import { redact } from "../../plan/redact";
import { type Invocation, readBlueprint } from "../invocation";

export default function render(invocation: Invocation): void {
  const blueprint = readBlueprint(invocation);
  const { plan, distribution } = blueprint;
  console.log(
    invocation.args[0] === "hosts" ? hostsLines(blueprint).join("\n") : redact(distribution.inventory(plan)).trimEnd(),
  );
}
