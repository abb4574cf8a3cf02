import { hideSecrets } from "../common/redact";
import { type CheckResult, resultLine } from "../provider/preflight/results";

/** All that `--json` promises. A result's other fields are for our own use. */
const JSON_FIELDS = ["ok", "checks", "check", "status", "node", "address", "cause", "message"];

/** Prints check results, with one line for all that a node has passed. A failure sets the exit status. */
export function checklist(results: CheckResult[], json: boolean | undefined, allWell: string): void {
  const checks = results.map((result) => ({ ...result, message: hideSecrets(result.message) }));
  const having = (wanted: CheckResult["status"]): CheckResult[] => checks.filter(({ status }) => status === wanted);
  const failures = having("failed").length;
  process.exitCode = failures ? 1 : 0;
  if (json) return console.log(JSON.stringify({ ok: !failures, checks }, JSON_FIELDS, 2));
  const passedOn = new Map<string, string[]>();
  for (const { node, check, message } of having("ok")) {
    if (node) passedOn.set(node, [...(passedOn.get(node) ?? []), check]);
    else console.log(`ok      ${check}: ${message}`);
  }
  for (const [node, passed] of passedOn) console.log(`ok      ${node}: ${passed.join(", ")}`);
  for (const result of having("warning")) console.log(`warning ${resultLine(result)}`);
  for (const result of having("failed")) console.log(resultLine(result));
  console.log(`\n${failures ? `${failures} of ${checks.length} checks failed.` : allWell}`);
}
