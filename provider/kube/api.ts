/** The few calls to a cluster's API that are checks, and so no Kubernetes resource. They never use the user's proxy. */
import { once } from "node:events";
import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { Agent, request } from "node:https";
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
  ) {
    super(message);
  }
}

const keepAliveAgent = new Agent({ keepAlive: true });
const agents = new Map<string, Promise<SocksProxyAgent>>();
const agentKey = (tunnel: Tunnel, server: string): string => JSON.stringify([tunnel, server]);

/** Opens the tunnel to this server, given as a URL, when it is first needed. */
export function agentThrough(tunnel: Tunnel, server: string): Promise<SocksProxyAgent> {
  const key = agentKey(tunnel, server);
  const agent = agents.get(key) ?? openTunnel(tunnel, server).then(() => new SocksProxyAgent(socksUrl(tunnel)));
  agents.set(key, agent);
  return agent;
}

/** Call this when a request has failed. The tunnel may have gone, and the next request then opens it again. */
export function forgetAgent(tunnel: Tunnel, server: string): void {
  agents.delete(agentKey(tunnel, server));
}

export async function call(
  caller: Caller,
  path: string,
  body?: object | string,
  method = body ? "POST" : "GET",
): Promise<{ response: IncomingMessage; said: string }> {
  try {
    const sent = request(caller.server + path, {
      method,
      headers: { "Content-Type": "application/json", ...caller.headers },
      ca: caller.ca,
      // Over SOCKS, Node would hold the certificate of an address against the name localhost.
      checkServerIdentity: (_name, given) => checkServerIdentity(new URL(caller.server).hostname, given),
      cert: caller.certificate,
      key: caller.key,
      agent: caller.tunnel ? await agentThrough(caller.tunnel, caller.server) : caller.reuse === true && keepAliveAgent,
      signal: AbortSignal.timeout((caller.limitSeconds ?? 30) * 1000),
    }).end(typeof body === "object" ? JSON.stringify(body) : body);
    const [response] = (await once(sent, "response")) as [IncomingMessage];
    return { response, said: await text(response) };
  } catch (error) {
    if (caller.tunnel) forgetAgent(caller.tunnel, caller.server);
    throw new ApiError(`${caller.server} does not answer: ${messageOf(error)}`);
  }
}

export async function json<T>(caller: Caller, path: string, body?: object, method?: string): Promise<T> {
  const { response, said } = await call(caller, path, body, method);
  if (Number(response.statusCode) < 300) return JSON.parse(said) as T;
  const message = `${caller.server}${path} answers ${response.statusCode}: ${said.slice(0, 300).trim()}`;
  throw new ApiError(message, response.statusCode);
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
export async function logIn(
  { server, ca, tunnel }: Caller,
  path: string,
  user: string,
  password: string,
): Promise<Caller> {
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
