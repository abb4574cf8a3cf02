/** Asks a web server of the lab by its address, under a name that this host need not resolve. It never uses the user's proxy. */
import { once } from "node:events";
import { get as getPlain, type IncomingMessage } from "node:http";
import { get as getSecure } from "node:https";
import { text } from "node:stream/consumers";
import { LabError, messageOf } from "../../common/errors";
import type { Tunnel } from "../../common/remote";
import { agentThrough, forgetAgent } from "./api";

const LIMIT_SECONDS = 10;

/** Throws a LabError with the reason if no answer comes. */
export async function probe(url: string, address: string, tunnel?: Tunnel): Promise<{ status: number; body: string }> {
  const { host, hostname, protocol } = new URL(url);
  const byAddress = Object.assign(new URL(url), { hostname: address });
  try {
    const request = (protocol === "https:" ? getSecure : getPlain)(byAddress, {
      headers: { host },
      // The router chooses a route by this name.
      servername: hostname,
      // The request carries no secret, and the user may have given the server a certificate from any CA.
      rejectUnauthorized: false,
      agent: tunnel ? await agentThrough(tunnel, byAddress.origin) : false,
      signal: AbortSignal.timeout(LIMIT_SECONDS * 1000),
    });
    const [response] = (await once(request, "response")) as [IncomingMessage];
    return { status: Number(response.statusCode), body: await text(response) };
  } catch (error) {
    if (tunnel) forgetAgent(tunnel, byAddress.origin);
    const timedOut = error instanceof Error && error.name === "AbortError";
    throw new LabError(timedOut ? `nothing came within ${LIMIT_SECONDS} seconds` : messageOf(error));
  }
}
