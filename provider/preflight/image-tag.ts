/**
 * Asks a public registry whether it has a tag, by a HEAD request. skopeo would fetch the manifest, which Docker Hub
 * counts as one of the few pulls that it allows. https://docs.docker.com/docker-hub/usage/pulls/
 */
import { parseJson } from "../../common/json";
import { failureLine } from "../cache/curl";
import { type Answer, type Missing, request } from "./probes";

/** A registry answers 404 for a tag whose kind of manifest the client has not listed. */
const MANIFEST_TYPES = [
  "application/vnd.oci.image.index.v1+json",
  "application/vnd.oci.image.manifest.v1+json",
  "application/vnd.docker.distribution.manifest.list.v2+json",
  "application/vnd.docker.distribution.manifest.v2+json",
  "application/vnd.docker.distribution.manifest.v1+prettyjws",
];

/** Where a 401 says that anyone can get a token. https://distribution.github.io/distribution/spec/auth/token/ */
function tokenUrl({ status, httpStatus, stdout }: Answer, repository: string): string | undefined {
  const challenge = /^www-authenticate: *Bearer (.*)/im.exec(stdout)?.[1] ?? "";
  const field = (name: string): string => new RegExp(`\\b${name}="([^"]*)"`).exec(challenge)?.[1] ?? "";
  const url = URL.parse(field("realm"));
  if (status !== 0 || httpStatus !== 401 || url?.protocol !== "https:") return undefined;
  if (field("service")) url.searchParams.set("service", field("service"));
  url.searchParams.set("scope", field("scope") || `repository:${repository}:pull`);
  return url.href;
}

function judge(name: string, answer: Answer): Missing[] {
  const { httpStatus, proxyStatus } = answer;
  if (proxyStatus >= 400) return [{ name, cause: "proxy-failed", reason: `the proxy answers ${proxyStatus}` }];
  if (answer.status !== 0) {
    const reason = failureLine(answer);
    return [{ name, cause: /certificate/i.test(reason) ? "registry-cert-untrusted" : "registry-unreachable", reason }];
  }
  if (httpStatus === 200) return [];
  const reason = `the registry answers ${httpStatus}`;
  if (httpStatus === 429) return [{ name, cause: "registry-rate-limit", reason }];
  // A registry does not tell a stranger whether a repository is gone or private.
  const isGone = [401, 403, 404, 410].includes(httpStatus);
  return [{ name, cause: isGone ? "image-not-found" : "registry-unreachable", reason }];
}

/** `reference` is a full name, with its registry and its tag. */
export async function askTag(name: string, reference: string, limitSeconds: number): Promise<Missing[]> {
  const [, registry, repository = "", tag] = /^([^/]+)\/([^:]+):(.+)$/.exec(reference) ?? [];
  const host = registry === "docker.io" ? "registry-1.docker.io" : registry;
  const manifest = `https://${host}/v2/${repository}/manifests/${tag}`;
  const head = ["--no-fail", "--head", "--header", `Accept: ${MANIFEST_TYPES.join(", ")}`];
  const first = await request(manifest, head, limitSeconds);
  const tokens = tokenUrl(first, repository);
  if (!tokens) return judge(name, first);

  const granted = await request(tokens, ["--no-fail"], limitSeconds);
  if (granted.status !== 0 || granted.httpStatus !== 200) return judge(name, granted);
  const body = parseJson<{ token?: string; access_token?: string }>(granted.stdout);
  const token = body?.token ?? body?.access_token;
  if (!token) return [{ name, cause: "registry-unreachable", reason: "the registry's token service gives no token" }];
  // The token is no secret: anyone gets one without a login.
  return judge(name, await request(manifest, [...head, "--header", `Authorization: Bearer ${token}`], limitSeconds));
}
