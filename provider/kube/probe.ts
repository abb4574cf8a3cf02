/** Asks a web server of the lab by its address, under a name that this host need not resolve. It never uses the user's proxy. */
import { LabError, messageOf } from "../../common/errors";
import type { Tunnel } from "../../common/remote";
import { send } from "./api";

const LIMIT_SECONDS = 10;

/** Throws a LabError with the reason if no answer comes. */
export async function probe(url: string, address: string, tunnel?: Tunnel): Promise<{ status: number; body: string }> {
  const { host, hostname } = new URL(url);
  const byAddress = Object.assign(new URL(url), { hostname: address });
  try {
    const { response, said } = await send(byAddress, {
      headers: { host },
      // The router chooses a route by this name.
      servername: hostname,
      // The request carries no secret, and the user may have given the server a certificate from any CA.
      rejectUnauthorized: false,
      tunnel,
      limitSeconds: LIMIT_SECONDS,
    });
    return { status: Number(response.statusCode), body: said };
  } catch (error) {
    const timedOut = error instanceof Error && error.name === "AbortError";
    throw new LabError(timedOut ? `nothing came within ${LIMIT_SECONDS} seconds` : messageOf(error));
  }
}
