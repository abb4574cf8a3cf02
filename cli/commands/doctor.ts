import { existsSync } from "node:fs";
import { labCommand } from "../../common/command";
import type { CheckResult } from "../../provider/preflight/results";
import { surveySources } from "../../provider/preflight/survey";
import { checklist } from "../checklist";
import { checkHost, checkNodes } from "../checks";
import { readWithProxy } from "../config";
import { type Invocation, readConfig, say, stackFile } from "../invocation";
import { publicSources } from "../setup/public-sources";

async function checkSources(invocation: Invocation): Promise<void> {
  // This puts the stack's proxy in force, if it has one. The environment's is in force already.
  const hasStackFile = invocation.config || existsSync(stackFile(invocation));
  if (hasStackFile && readConfig(invocation).raw.proxy !== undefined) await readWithProxy(invocation);
  const results = await surveySources(publicSources(), say);
  const answered = results.filter(({ status }) => status === "ok").length;
  const allWell = `${answered} of ${results.length} addresses answer, and none is known to be gone.`;
  checklist(results, invocation.json, allWell);
  if (!answered) say("No address has answered, so none need be gone. Check this host's connection, or HTTPS_PROXY.");
}

export default async function doctor(invocation: Invocation): Promise<void> {
  if (invocation.sources) return checkSources(invocation);
  const blueprint = await readWithProxy(invocation);
  const sizes = blueprint.warnings.map((message): CheckResult => ({ check: "sizes", status: "warning", message }));
  const results = await Promise.all([checkHost(blueprint, invocation.stack), sizes, checkNodes(blueprint, invocation)]);
  const allWell = invocation.config ? "No check has failed." : `Nothing stands in the way of: ${labCommand("up")}`;
  checklist(results.flat(), invocation.json, allWell);
}
