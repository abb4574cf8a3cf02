import { CURL_FLAGS, curlConfig } from "../../common/curl";
import { endOfOutput, type Result, type RunOptions, tryRun } from "../host/run";

/** Asks for the URL once, and follows redirects. */
export function curl(url: string, args: string[], options: RunOptions = {}): Promise<Result> {
  return tryRun("curl", [...CURL_FLAGS, "--config", "-", ...args], { ...options, input: curlConfig({ url }) });
}

/** The line in which curl, or another client, says why a request failed. */
export function failureLine(result: Result): string {
  return /^curl: .*/m.exec(result.stderr)?.[0] ?? endOfOutput(result).split("\n").at(-1) ?? "";
}
