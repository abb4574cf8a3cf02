/** Opens connections to a lab's servers. It goes by address alone, so this host's DNS is never asked. */
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { SocksClient } from "socks";
import type { Destination, Tunnel } from "../../common/remote";
import { openTunnel } from "../ssh/tunnel";

export type Dial = (destination: Destination) => Promise<Socket>;

const LIMIT_SECONDS = 15;

/** For a lab on this host. The private libvirtd routes its guests' range in, so it needs nothing else. */
export async function dialDirectly({ address, port }: Destination): Promise<Socket> {
  const socket = connect({ host: address, port, noDelay: true, allowHalfOpen: true });
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(LIMIT_SECONDS * 1000) });
    return socket;
  } catch (error) {
    socket.destroy();
    throw (error as Error).name === "AbortError" ? new Error(`nothing came within ${LIMIT_SECONDS} seconds`) : error;
  }
}

/** For a lab on a remote hypervisor. It opens the lab's tunnel, and does so again if that breaks, as after a suspend. */
export async function dialThrough(tunnel: Tunnel): Promise<Dial> {
  await openTunnel(tunnel);
  const dial: Dial = async ({ address, port }) => {
    const { socket } = await SocksClient.createConnection({
      proxy: { type: 5, host: "127.0.0.1", port: tunnel.port },
      command: "connect",
      destination: { host: address, port },
      timeout: LIMIT_SECONDS * 1000,
      set_tcp_nodelay: true,
    });
    socket.allowHalfOpen = true;
    return socket;
  };
  // A page asks for many connections at once, which all wait for one attempt.
  let reopening: Promise<void> | undefined;
  return (destination) =>
    dial(destination).catch(async () => {
      await (reopening ??= openTunnel(tunnel).finally(() => (reopening = undefined)));
      return dial(destination);
    });
}
