import { hideSecrets } from "../common/redact";
import { type CheckResult, resultLine } from "../provider/preflight/results";

/** Prints findings, with one line for all that a node has passed. A failure sets the exit status. */
export function checklist(found: CheckResult[], json: boolean | undefined, allWell: string): void {
  const checks = found.map((finding) => ({ ...finding, message: hideSecrets(finding.message) }));
  const failures = checks.filter(({ status }) => status === "failed").length;
  process.exitCode = failures ? 1 : 0;
  if (json) return console.log(JSON.stringify({ ok: !failures, checks }, null, 2));
  const passed = checks.filter(({ status }) => status === "ok");
  const nodes = [...new Set(passed.flatMap(({ node }) => node ?? []))];
  const passedOn = (name: string): string[] => passed.flatMap(({ node, check }) => (node === name ? check : []));
  const lines = [
    ...passed.flatMap(({ node, check, message }) => (node ? [] : `ok      ${check}: ${message}`)),
    ...nodes.map((node) => `ok      ${node}: ${passedOn(node).join(", ")}`),
    ...checks.flatMap((each) => (each.status === "warning" ? `warning ${resultLine(each)}` : [])),
    ...checks.flatMap((each) => (each.status === "failed" ? resultLine(each) : [])),
  ];
  console.log(`${lines.join("\n")}\n\n${failures ? `${failures} of ${checks.length} checks failed.` : allWell}`);
}
