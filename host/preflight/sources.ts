/** Whether all that is not in the cache can be had. Every source is asked at once, and none for more than a header. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Artefact, type Image, userPath } from "../../plan/artefact";
import { addressesOf } from "../../plan/fallbacks";
import { fullImageName } from "../../plan/images";
import type { Needs } from "../../plan/needs";
import { CONDA_ADVICE, findConda, hasArtefact } from "../artefacts";
import { curl, failureLine, originOf } from "../artefacts/curl";
import { hasImage, registryArguments } from "../artefacts/images";
import { type Result, tryRun } from "../run";
import { fault, type Finding, ok } from "./findings";

interface Missing {
  name: string;
  cause: string;
  reason: string;
  optional?: boolean;
  setting?: string;
}

/** The names in each `docker save` file, or why it has none. One file is read once, however many images it has. */
type Listings = Map<string, Promise<string[] | string>>;

const CURL_WRITE_ERROR = 23;

const CAUSES: [RegExp, string][] = [
  [/\b407\b|proxyconnect|resolve proxy|CONNECT tunnel|Proxy Auth|": (Unauthorized|Forbidden)$/i, "proxy-failed"],
  [/toomanyrequests|\b429\b/i, "registry-rate-limit"],
  [/x509|certificate/i, "registry-cert-untrusted"],
  [/(manifest|name) unknown|not found|denied|unauthorized/i, "image-not-found"],
];

function missing(name: string, result: Result, causes: [RegExp, string][], otherwise: string): Missing[] {
  if (result.status === 0) return [];
  const reason = failureLine(result)
    .replace(/^time=.* msg="(Error parsing image name \S+ )?|"$/g, "")
    .replaceAll('\\"', '"');
  return [{ name, reason, cause: causes.find(([pattern]) => pattern.test(reason))?.[1] ?? otherwise }];
}

function atPath(name: string, path: string, cause: string): Missing[] {
  return existsSync(userPath(path)) ? [] : [{ name, cause, reason: `there is no ${userPath(path)}` }];
}

async function askGit(name: string, url: string, limitSeconds: number): Promise<Missing[]> {
  const result = await tryRun("git", ["ls-remote", url, "HEAD"], { limitSeconds, env: { GIT_TERMINAL_PROMPT: "0" } });
  return missing(`${name} (${url})`, result, CAUSES.slice(0, 1), "source-unreachable");
}

/** The HTTP status decides, whatever curl makes of the body. */
async function askUrl(what: string, url: string, limitSeconds: number): Promise<Missing[]> {
  const name = `${what} (${originOf(url)})`;
  // A server may ignore the range. Nothing can be written to /dev/full, so curl stops at the first byte all the same.
  const firstByte = ["--range", "0-0", "--no-buffer", "--output", "/dev/full"];
  const result = await curl(url, [...firstByte, "--write-out", "%{http_connect} %{http_code}"], { limitSeconds });
  const [proxyStatus = 0, status = 0] = result.stdout.split(" ").map(Number);
  if (proxyStatus >= 400 || status === 407)
    return [{ name, cause: "proxy-failed", reason: `the proxy answers ${status || proxyStatus}` }];
  if (status >= 200 && status < 300) return [];
  const unfollowedRedirect = status >= 300 && [0, CURL_WRITE_ERROR].includes(result.status);
  if (status >= 400 || unfollowedRedirect)
    return [{ name, cause: "source-unreachable", reason: `the server answers ${status}` }];
  return missing(name, result, CAUSES.slice(0, 1), "source-unreachable");
}

async function askAny(name: string, urls: string[], limit: number): Promise<Missing[]> {
  const answers = await Promise.all(urls.map((url) => askUrl(name, url, limit)));
  return answers.every(({ length }) => length) ? (answers[0] ?? []) : [];
}

async function askArtefact(artefact: Artefact, limit: number): Promise<Missing[]> {
  const name = `the ${artefact.name}`;
  if (hasArtefact(artefact)) return [];
  switch (artefact.kind) {
    case "local":
      return atPath(name, artefact.path, "source-unreachable");
    case "download":
      return askAny(name, addressesOf(artefact), limit);
    case "git":
      return askGit(name, artefact.url, limit);
    case "conda":
      return findConda() ? [] : [{ name, cause: "libvirt-host-setup", reason: `they ${CONDA_ADVICE}` }];
    case "build":
      return (await Promise.all(Object.values(artefact.needs ?? {}).map((each) => askArtefact(each, limit)))).flat();
    case "files":
      return [];
  }
}

async function namesIn(file: string): Promise<string[] | string> {
  if (!existsSync(file)) return `there is no ${file}`;
  const { stdout, stderr } = await tryRun("tar", ["-xOf", file, "--occurrence", "manifest.json"]);
  try {
    return (JSON.parse(stdout) as { RepoTags?: string[] }[]).flatMap((each) => each.RepoTags ?? []).map(fullImageName);
  } catch {
    return `${file} is not a whole archive from docker save (${stderr.split("\n")[0] || "its manifest.json is no list"})`;
  }
}

async function askSaved(name: string, file: string, listings: Listings): Promise<Missing[]> {
  const listing = listings.get(file) ?? namesIn(file);
  listings.set(file, listing);
  const names = await listing;
  if (typeof names === "string") return [{ name, cause: "source-unreachable", reason: names }];
  return names.includes(fullImageName(name))
    ? []
    : [{ name, cause: "image-not-found", reason: `it is not in ${file}` }];
}

async function askImage(image: Image, limit: number, listings: Listings): Promise<Missing[]> {
  const { name, from } = image;
  if (hasImage(image)) return [];
  if (from.kind === "archive") return askArtefact(from.build, limit);
  if (from.kind === "saved") return askSaved(name, userPath(from.path), listings);
  if (from.kind === "folder") return atPath(name, join(from.path, "manifest.json"), "image-not-found");
  const result = await tryRun("skopeo", ["inspect", "--raw", ...registryArguments(from, "")], { limitSeconds: limit });
  return missing(name, result, CAUSES, "registry-unreachable");
}

async function askMirrors(urls: string[], limit: number): Promise<Missing[]> {
  // The nodes may have a way that this host lacks, and are asked when they are up.
  return (await askAny("the nodes' packages", urls, limit)).map((each) => ({ ...each, optional: true }));
}

/** `fatal` is false for a lab that has machines, and may need none of it again. `limit` is in seconds. */
export async function sourceFindings(needs: Needs, fatal: boolean, limit: number): Promise<Finding[]> {
  const listings: Listings = new Map();
  const answers = await Promise.all([
    ...needs.artefacts.map((each) => askArtefact(each, limit)),
    ...needs.images.map(async (image) =>
      (await askImage(image, limit, listings)).map((each) => ({
        ...each,
        optional: image.optional,
        setting: image.setting,
      })),
    ),
    fatal ? askMirrors(needs.mirrors, limit) : [],
  ]);
  const groups = new Map<string, Missing[]>();
  const proxy = needs.proxy?.url && new URL(needs.proxy.url);
  for (const each of answers.flat()) {
    if (proxy && each.reason.includes(`connect to ${proxy.hostname} port`)) each.cause = "proxy-failed";
    // A registry that is out of reach is so for every image.
    const key = `${each.optional} ${each.cause} ${each.cause === "image-not-found" ? each.name : each.reason}`;
    groups.set(key, [...(groups.get(key) ?? []), each]);
  }
  const findings = [...groups.values()].flatMap((group) => {
    const names = [...new Set(group.map(({ name }) => name))].join(", ");
    return group
      .slice(0, 1)
      .map(({ cause, reason, optional }) =>
        fault("sources", cause, `Cannot get ${names}: ${reason}`, fatal && !optional),
      );
  });
  const last = findings.findLast(({ status }) => status === "failed");
  const settings = new Set(answers.flat().flatMap(({ optional, setting = "sources" }) => (optional ? [] : setting)));
  const advice =
    proxy && findings.some(({ cause }) => cause === "proxy-failed")
      ? `The proxy is ${proxy.host}, from ${needs.proxy?.configured ? "proxy.url" : "the environment"}. Check its address, user and password.`
      : `Check the connection, or name other copies under ${[...settings].join(" and ")}.`;
  if (last) last.message += `\n${advice} ${needs.otherwise}`.trimEnd();
  return findings.length ? findings : [ok("sources", "None is missing. Package registries are not asked.")];
}
