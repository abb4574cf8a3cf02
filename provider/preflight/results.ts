/** The outcome of a check, on this host or on a node. */
import { LabError } from "../../common/errors";
import { redact } from "../../common/redact";

export interface CheckResult {
  check: string;
  status: "ok" | "warning" | "failed";
  /** Missing for this host and the hypervisor. */
  node?: string;
  /** One of the diagnosis's causes, unless all is well. */
  cause?: string;
  message: string;
  /** The check has failed because a program is not installed on this host. */
  lacksProgram?: boolean;
  /** The check has failed because a source did not answer in time. */
  timedOut?: boolean;
}

/** The cause of all that the user must set up on the host or the hypervisor. */
export const HOST_SETUP = "libvirt-host-setup";

export function ok(check: string, message: string): CheckResult {
  return { check, status: "ok", message };
}

/** A failure, or only a warning where the lab may work all the same. */
export function fault(check: string, cause: string, message: string, fatal = true): CheckResult {
  return { check, status: fatal ? "failed" : "warning", cause, message: redact(message) };
}

export function warning(check: string, cause: string, message: string): CheckResult {
  return fault(check, cause, message, false);
}

/** Reads the lines that `check` in components/distributions/guest/check.sh prints. */
export function readResults(printed: string, node: string): CheckResult[] {
  const rows = [...printed.matchAll(/^(ok|warning|failed)\t(.+)\t(.+)\t(.*)$/gm)];
  return rows
    .map(([, status, check = "", cause = "", said = ""]) => ({
      ...(status === "ok" ? ok(check, "") : fault(check, cause, said.trim(), status === "failed")),
      node,
    }))
    .sort((a, b) => a.check.localeCompare(b.check));
}

/** `lab diagnose` knows a failure by this form. */
export function resultLine({ check, status, cause, node = cause ? "host" : check, message }: CheckResult): string {
  const line = `${node}: ${message.replaceAll("\n", "\n    ")}`;
  if (status !== "failed") return line;
  return cause ? `FAILED [${cause}] ${line}` : `FAILED ${line}`;
}

/** Passes on the warnings, and throws one error with every failure. */
export function requireNoFailure(results: CheckResult[], headline: string, warn: (message: string) => void): void {
  for (const result of results) if (result.status === "warning") warn(resultLine(result));
  const failures = results.filter(({ status }) => status === "failed").map(resultLine);
  if (failures.length) throw new LabError([headline, ...failures].join("\n  "));
}
