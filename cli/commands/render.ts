import { redact } from "../../common/redact";
import { hostsLines } from "../../components/distributions/summary";
import { type Invocation, readBlueprint } from "../invocation";

export default function render(invocation: Invocation): void {
  const blueprint = readBlueprint(invocation);
  const { plan, distribution } = blueprint;
  console.log(
    invocation.args[0] === "hosts"
      ? hostsLines(blueprint).join("\n")
      : redact(distribution.installer.inventory(plan)).trimEnd(),
  );
}
