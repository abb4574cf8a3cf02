import { redact } from "../../common/redact";
import { hostsLines } from "../../components/distributions/summary";
import { type Invocation, readBlueprint } from "../invocation";

export default function render(invocation: Invocation): void {
  const blueprint = readBlueprint(invocation);
  const { plan, distribution } = blueprint;
  if (invocation.args[0] === "hosts") console.log(hostsLines(blueprint).join("\n"));
  else console.log(redact(distribution.installer.inventory(plan)).trimEnd());
}
