/** What a check has found, on this host or on a node. */
import { LabError } from "../../plan/errors";
import { redact } from "../../plan/redact";

export interface Finding {
  check: string;
  status: "ok" | "warning" | "failed";
  /** Missing for this host and the hypervisor. */
  node?: string;
  /** One of the diagnosis's causes, unless all is well. */
  cause?: string;
  message: string;
}

export function ok(check: string, message: string): Finding {
  return { check, status: "ok", message };
}

/** A failure, or only a warning where the lab may work all the same. */
export function fault(check: string, cause: string, message: string, fatal = true): Finding {
  return { check, status: fatal ? "failed" : "warning", cause, message: redact(message) };
}

/** Reads the lines that `check` in distributions/guest/check.sh prints. */
export function readFindings(printed: string, node: string): Finding[] {
  const rows = [...printed.matchAll(/^(ok|warning|failed)\t(.+)\t(.+)\t(.*)$/gm)];
  return rows
    .map(([, status, check = "", cause = "", said = ""]) => ({
      ...(status === "ok" ? ok(check, "") : fault(check, cause, said.trim(), status === "failed")),
      node,
    }))
    .sort((a, b) => a.check.localeCompare(b.check));
}

/** `lab diagnose` knows a failure by this form. */
export function findingLine({ check, status, cause, node = cause ? "host" : check, message }: Finding): string {
  return `${status === "failed" ? `FAILED ${cause ? `[${cause}] ` : ""}` : ""}${node}: ${message.replaceAll("\n", "\n    ")}`;
}

/** Passes on the warnings, and throws one error with every failure. */
export function requireNoFailure(findings: Finding[], headline: string, warn: (message: string) => void): void {
  const lines = (wanted: Finding["status"]): string[] =>
    findings.filter(({ status }) => status === wanted).map(findingLine);
  lines("warning").forEach((line) => warn(line));
  if (lines("failed").length) throw new LabError([headline, ...lines("failed")].join("\n  "));
}
