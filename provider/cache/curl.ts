/** Requests go through curl, which honours the host's proxy variables and CAs. Node's own client does neither. */
import { endOfOutput, type Result, type RunOptions, tryRun } from "../host/run";

/** All of a URL that messages show. Its login, path and query may each hold a token. */
export function originOf(url: string): string {
  if (!URL.canParse(url)) return "an address that is no valid URL";
  const { protocol, host } = new URL(url);
  return `${protocol}//${host}`;
}

/** Asks for the URL once, and follows redirects. The URL goes in on standard input, where no process list shows it. */
export function curl(url: string, args: string[], options: RunOptions = {}): Promise<Result> {
  const escaped = url.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\r", "\\r");
  // curl's own retries, which a .curlrc may turn on, would join the answers to several requests.
  const flags = ["--fail", "--silent", "--show-error", "--location", "--globoff", "--retry", "0", "--config", "-"];
  return tryRun("curl", [...flags, ...args], { ...options, input: `url = "${escaped}"\n` });
}

/** The line in which curl, or another client, says why a request failed. */
export function failureLine(result: Result): string {
  return /^curl: .*/m.exec(result.stderr)?.[0] ?? endOfOutput(result).split("\n").at(-1) ?? "";
}
