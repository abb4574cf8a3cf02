import type { Finding } from "../../host/preflight/findings";
import { LAB } from "../../plan/command";
import { checkHost, checkNodes } from "../checks";
import { checklist } from "../checklist";
import { readWithProxy } from "../config";
import type { Invocation } from "../invocation";

export default async function doctor(invocation: Invocation): Promise<void> {
  const { stack, json } = invocation;
  const blueprint = await readWithProxy(invocation);
  const sizes = blueprint.warnings.map((message): Finding => ({ check: "sizes", status: "warning", message }));
  const found = await Promise.all([checkHost(blueprint, stack), sizes, checkNodes(blueprint, invocation)]);
  checklist(
    found.flat(),
    json,
    invocation.config ? "No check has failed." : `Nothing stands in the way of: ${LAB} up --stack ${stack}`,
  );
}
