/** Asks one source whether it has one thing, and downloads nothing. An empty list means that it has. */
import { originOf } from "../../common/curl";
import { withScratch } from "../../common/paths";
import { curl, failureLine } from "../cache/curl";
import { registryArguments } from "../cache/images";
import { trySkopeo } from "../cache/skopeo";
import { type Result, run, tryRun } from "../host/run";

/** Something that its source does not give. `cause` is one of the diagnosis's causes. */
export interface Missing {
  name: string;
  cause: string;
  reason: string;
  timedOut?: boolean;
}

export type InRegistry = { reference: string; plainHttp: boolean };

const CURL_WRITE_ERROR = 23;

const CAUSES: [RegExp, string][] = [
  [/\b407\b|proxyconnect|resolve proxy|CONNECT tunnel|Proxy Auth|": (Unauthorized|Forbidden)$/i, "proxy-failed"],
  [/toomanyrequests|\b429\b/i, "registry-rate-limit"],
  [/x509|certificate/i, "registry-cert-untrusted"],
  [/(manifest|name) unknown|not found|denied|unauthorized/i, "image-not-found"],
  [/^/, "registry-unreachable"],
];

/** Reads how a client has ended. Of the `CAUSES`, only the proxy's applies to git and curl. */
function missing(name: string, result: Result, causes = CAUSES.slice(0, 1)): Missing[] {
  if (result.status === 0) return [];
  const reason = failureLine(result)
    .replace(/^time=.* msg="(Error parsing image name \S+ )?|"$/g, "")
    .replaceAll('\\"', '"');
  const cause = causes.find(([pattern]) => pattern.test(reason))?.[1] ?? "source-unreachable";
  return [{ name, reason, cause, timedOut: result.timedOut }];
}

export async function askGit(name: string, url: string, limitSeconds: number): Promise<Missing[]> {
  const result = await tryRun("git", ["ls-remote", url, "HEAD"], { limitSeconds, env: { GIT_TERMINAL_PROMPT: "0" } });
  return missing(`${name} (${url})`, result);
}

/** No server lists its commits, so this fetches the one commit, without its files, into a repository that is thrown away. */
export function askCommit(name: string, url: string, commit: string, limitSeconds: number): Promise<Missing[]> {
  return withScratch(async (cwd) => {
    await run("git", ["init", "--quiet", "--bare"], { cwd });
    const args = ["fetch", "--quiet", "--depth=1", "--filter=tree:0", url, commit];
    const result = await tryRun("git", args, { cwd, limitSeconds, env: { GIT_TERMINAL_PROMPT: "0" } });
    return missing(name, result);
  });
}

/** How curl has ended, with the HTTP statuses of the server and of the proxy. Each is 0 if there was no answer. */
export type Answer = Result & { httpStatus: number; proxyStatus: number };

export async function request(url: string, args: string[], limitSeconds: number): Promise<Answer> {
  const result = await curl(url, [...args, "--write-out", "\n%{http_connect} %{http_code}"], { limitSeconds });
  const lines = result.stdout.split("\n");
  const [proxyStatus = 0, httpStatus = 0] = (lines.pop() ?? "").split(" ").map(Number);
  return { ...result, stdout: lines.join("\n"), httpStatus, proxyStatus };
}

/** The HTTP status decides, whatever curl makes of the body. */
export async function askUrl(what: string, url: string, limitSeconds: number): Promise<Missing[]> {
  const name = `${what} (${originOf(url)})`;
  // A server may ignore the range. Nothing can be written to /dev/full, so curl stops at the first byte all the same.
  const answer = await request(url, ["--range", "0-0", "--no-buffer", "--output", "/dev/full"], limitSeconds);
  const { httpStatus, proxyStatus } = answer;
  if (proxyStatus >= 400 || httpStatus === 407)
    return [{ name, cause: "proxy-failed", reason: `the proxy answers ${httpStatus || proxyStatus}` }];
  if (httpStatus >= 200 && httpStatus < 300) return [];
  const unfollowedRedirect = httpStatus >= 300 && [0, CURL_WRITE_ERROR].includes(answer.status);
  if (httpStatus >= 400 || unfollowedRedirect)
    return [{ name, cause: "source-unreachable", reason: `the server answers ${httpStatus}` }];
  return missing(name, answer);
}

export async function askRegistry(name: string, from: InRegistry, limitSeconds: number): Promise<Missing[]> {
  const result = await trySkopeo(["inspect", "--raw", ...registryArguments(from, "")], { limitSeconds });
  return missing(name, result, CAUSES);
}
