/**
 * An HTTP proxy that reaches one lab's destinations and nothing else. HTTPS and websockets pass through CONNECT, so it
 * sees no password. It is HTTP and not SOCKS, since it also has to serve the auto-config script and the CA.
 */
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  request as requestPlain,
  type ServerResponse,
  STATUS_CODES,
} from "node:http";
import type { Socket } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { messageOf } from "../../common/errors";
import { findDestination } from "../../common/remote";
import { listen, type ListenAddress } from "./address";
import type { Dial } from "./dial";
import { type LabSite, ownPage } from "./pages";

export interface RunningProxy {
  port: number;
  /** Stops listening, and ends every connection. */
  close(): void;
}

/** A request that the proxy answers itself, with this status and the message. */
class Declined extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** These describe one connection, and so stop at a proxy. Node.js frames each body anew, as Transfer-Encoding says. */
const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|upgrade)$/;

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));
}

function parseUrl(text: string): URL {
  if (URL.canParse(text) && new URL(text).protocol === "http:") return new URL(text);
  throw new Declined(400, "The request names no host and port, and no http:// address.");
}

function statusOf(error: unknown): number {
  return error instanceof Declined ? error.status : 502;
}

/** Passes bytes both ways, until both sides have ended or one has failed. */
function join(client: Duplex, server: Duplex): void {
  pipeline(client, server, client, () => undefined);
}

export async function startProxy(site: LabSite, dial: Dial, address: ListenAddress): Promise<RunningProxy> {
  const sockets = new Set<Socket>();

  function track(socket: Socket): Socket {
    sockets.add(socket);
    // A watch may be silent for hours, so only the kernel's probes tell that a laptop has left the room.
    socket.setKeepAlive(true, 60_000);
    return socket.on("error", () => socket.destroy()).on("close", () => sockets.delete(socket));
  }

  /** Every connection to a server is made here, to the address that the lab lists and never to one that a client gives. */
  async function reach({ hostname, port }: URL, client: Socket): Promise<Socket> {
    const place = `${hostname}:${port || 80}`;
    const destination = findDestination(site.destinations, hostname, Number(port || 80));
    if (!destination) throw new Declined(403, `${place} is not part of the lab, and this proxy reaches only the lab.`);
    const server = await dial(destination).then(track, (error: unknown) => {
      throw new Declined(502, `${place} does not answer: ${messageOf(error)}`);
    });
    if (client.destroyed) server.destroy();
    return server;
  }

  async function tunnel({ url }: IncomingMessage, client: Socket, early: Buffer): Promise<void> {
    const server = await reach(parseUrl(`http://${url}`), client);
    client.write("HTTP/1.1 200 Connection established\r\n\r\n");
    server.write(early);
    join(client, server);
  }

  /** Browsers use CONNECT for a websocket, but other clients ask for a plain one like a page. */
  async function upgrade({ method, url = "", headers }: IncomingMessage, client: Socket, early: Buffer): Promise<void> {
    const target = parseUrl(url.replace(/^ws:/, "http:"));
    const server = await reach(target, client);
    const sent = { ...endToEnd(headers), host: target.host, connection: "upgrade", upgrade: headers.upgrade };
    const lines = Object.entries(sent).map(([name, value]) => `${name}: ${String(value)}`);
    server.write([`${method} ${target.pathname}${target.search} HTTP/1.1`, ...lines, "", ""].join("\r\n"), "latin1");
    server.write(early);
    join(client, server);
  }

  async function forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const target = parseUrl(request.url ?? "");
    const server = await reach(target, request.socket);
    response.on("close", () => server.destroy());
    const answer = await new Promise<IncomingMessage>((resolve, reject) => {
      const headers = { ...endToEnd(request.headers), host: target.host };
      const options = { method: request.method, headers, createConnection: () => server };
      request.pipe(requestPlain(target, options, resolve).on("error", reject));
    });
    // Node.js chooses the framing that this client understands.
    delete answer.headers["transfer-encoding"];
    response.writeHead(Number(answer.statusCode), endToEnd(answer.headers)).flushHeaders();
    pipeline(answer, response, () => undefined);
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!request.url?.startsWith("/")) return forward(request, response);
    const page = ownPage(site, parseUrl(`http://${request.headers.host}${request.url}`));
    if (!page) throw new Declined(404, "This is a lab's proxy, and it has no such page.");
    response.writeHead(200, { "Content-Type": page.type, "Cache-Control": "no-store" }).end(page.body);
  }

  // An upload may take any time. A client that does not finish its headers is still dropped.
  const proxy = createServer({ requestTimeout: 0, headersTimeout: 30_000 }, (request, response) => {
    serve(request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(statusOf(error), { "Content-Type": "text/plain" }).end(`${messageOf(error)}\n`);
    });
  });
  for (const [event, handle] of Object.entries({ connect: tunnel, upgrade })) {
    proxy.on(event, (request: IncomingMessage, client: Socket, early: Buffer) => {
      handle(request, client, early).catch((error: unknown) => {
        const status = statusOf(error);
        const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nContent-Type: text/plain\r\nConnection: close`;
        client.write(`${head}\r\n\r\n${messageOf(error)}\n`);
        client.resume().destroySoon();
      });
    });
  }
  proxy.on("connection", track);

  const port = await listen(proxy, address);
  // A failed accept, as when this process is out of files, costs only that one client.
  proxy.on("error", () => undefined);
  return {
    port,
    close() {
      proxy.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
