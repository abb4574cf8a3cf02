/** The few calls to a cluster's API that are checks, and so no Kubernetes resource. They never use the user's proxy. */
import { once } from "node:events";
import { type IncomingMessage, type OutgoingHttpHeaders, request as requestPlain } from "node:http";
import { Agent, request as requestSecure, type RequestOptions } from "node:https";
import { text } from "node:stream/consumers";
import { checkServerIdentity } from "node:tls";
import type { core } from "@pulumi/kubernetes/types/input";
import type { Unwrap } from "@pulumi/pulumi";
import { SocksProxyAgent } from "socks-proxy-agent";
import { LabError, messageOf } from "../../common/errors";
import type { ApiAccess } from "../../common/kubeconfig";
import { socksUrl, type Tunnel } from "../../common/remote";
import { openTunnel } from "../ssh/tunnel";

/** A server, and who calls it: by client certificate, or by a header. */
export type Caller = Pick<ApiAccess, "server" | "ca"> &
  Partial<ApiAccess> & { headers?: OutgoingHttpHeaders; reuse?: boolean; limitSeconds?: number };

/** A request has failed. `status` is the HTTP status, and is undefined if the server has not answered at all. */
export class ApiError extends LabError {
  constructor(
    message: string,
    readonly status?: number,
    /** Whether the server has refused to change a field that an object keeps for life. */
    readonly isAboutFixedField = false,
  ) {
    super(message);
  }
}

const keepAliveAgent = new Agent({ keepAlive: true });
const tunnelAgents = new Map<string, Promise<SocksProxyAgent>>();

type Answer = { response: IncomingMessage; said: string };

/** Sends one request. A tunnel to its server is opened when it is first needed. */
export async function send(
  url: URL,
  { tunnel, body, limitSeconds, ...options }: RequestOptions & { tunnel?: Tunnel; body?: string; limitSeconds: number },
): Promise<Answer> {
  const key = JSON.stringify([tunnel, url.origin]);
  if (tunnel && !tunnelAgents.has(key)) {
    const opened = openTunnel(tunnel, url.origin).then(() => new SocksProxyAgent(socksUrl(tunnel)));
    tunnelAgents.set(key, opened);
  }
  try {
    const agent = (await tunnelAgents.get(key)) ?? options.agent ?? false;
    const request = url.protocol === "https:" ? requestSecure : requestPlain;
    const sent = request(url, { ...options, agent, signal: AbortSignal.timeout(limitSeconds * 1000) }).end(body);
    const [response] = (await once(sent, "response")) as [IncomingMessage];
    return { response, said: await text(response) };
  } catch (error) {
    // The tunnel may have gone. The next request then opens it again.
    tunnelAgents.delete(key);
    throw error;
  }
}

export async function call(caller: Caller, path: string, body?: object | string, method?: string): Promise<Answer> {
  const url = new URL(caller.server + path);
  return send(url, {
    method: method ?? (body ? "POST" : "GET"),
    headers: { "Content-Type": "application/json", ...caller.headers },
    body: typeof body === "object" ? JSON.stringify(body) : body,
    ca: caller.ca,
    // Over SOCKS, Node would hold the certificate of an address against the name localhost.
    checkServerIdentity: (_name, given) => checkServerIdentity(url.hostname, given),
    cert: caller.certificate,
    key: caller.key,
    tunnel: caller.tunnel,
    agent: caller.reuse && keepAliveAgent,
    limitSeconds: caller.limitSeconds ?? 30,
  }).catch((error: unknown) => {
    throw new ApiError(`${caller.server} does not answer: ${messageOf(error)}`);
  });
}

export async function json<T>(caller: Caller, path: string, body?: object, method?: string): Promise<T> {
  const { response, said } = await call(caller, path, body, method);
  if (Number(response.statusCode) < 300) return JSON.parse(said) as T;
  const message = `${caller.server}${path} answers ${response.statusCode}: ${said.slice(0, 300).trim()}`;
  const isAboutFixedField =
    response.statusCode === 422 && /immutable|Forbidden: (pod )?updates|cannot change/.test(said);
  throw new ApiError(message, response.statusCode, isAboutFixedField);
}

/** An object as the API gives it. Pulumi's input types are the ones that leave optional fields optional. */
export type Stored<Input> = Unwrap<Input> & { metadata: { name: string; uid: string } };

export type ClusterNode = Stored<core.v1.Node>;

export function nodeIsReady({ status }: ClusterNode): boolean {
  return status?.conditions?.find(({ type }) => type === "Ready")?.status === "True";
}

/** Whether each of the cluster's nodes is Ready, by name. */
export async function clusterNodes(caller: Caller): Promise<Map<string, boolean>> {
  const { items } = await json<{ items: ClusterNode[] }>(caller, "/api/v1/nodes");
  return new Map(items.map((node) => [node.metadata.name, nodeIsReady(node)]));
}

export function apiAnswers(caller: Caller): Promise<boolean> {
  return clusterNodes(caller).then(Boolean, () => false);
}

export async function requireReady(caller: Caller, node: string): Promise<void> {
  const ready = (await clusterNodes(caller)).get(node);
  if (!ready) throw new LabError(`${node} is ${ready === undefined ? "not in the cluster" : "not Ready"}.`);
}

/** Fails unless the caller may do everything, and can really read what only an admin can. */
export async function requireClusterAdmin(caller: Caller): Promise<void> {
  const path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";
  const review = await json<{ status: { allowed: boolean } }>(caller, path, {
    apiVersion: "authorization.k8s.io/v1",
    kind: "SelfSubjectAccessReview",
    spec: { resourceAttributes: { verb: "*", group: "*", resource: "*" } },
  });
  if (!review.status.allowed) throw new LabError("The user is known to the cluster, but is not a cluster-admin.");
  await json(caller, "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings?limit=1");
}

/** Logs in as `oc login` does, and gives a caller that has the token alone. */
export async function logIn(caller: Caller, path: string, user: string, password: string): Promise<Caller> {
  const { server, ca, tunnel } = caller;
  const basic = `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
  const { response } = await call({ server, ca, tunnel, headers: { Authorization: basic, "X-CSRF-Token": "1" } }, path);
  const token = new URLSearchParams(response.headers.location?.split("#")[1]).get("access_token");
  const status = response.statusCode;
  if (!token) throw new ApiError(`${server} refuses the password of ${user} (status ${status}).`, status);
  return { server, ca, tunnel, headers: { Authorization: `Bearer ${token}` } };
}

/** The first request makes the server build its schema, in the form that Pulumi's provider asks for. */
export async function requireSchema(caller: Caller, limitSeconds: number): Promise<void> {
  const headers = { Accept: "application/com.github.proto-openapi.spec.v2@v1.0+protobuf", "Accept-Encoding": "gzip" };
  const { statusCode } = (await call({ ...caller, headers, limitSeconds }, "/openapi/v2")).response;
  if (statusCode !== 200) throw new ApiError(`${caller.server}/openapi/v2 answers ${statusCode}.`, statusCode);
}
