/** Stands in for an OKD master's port: it has the login and the web console, and passes all else to a real API server. */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:https";
import { text } from "node:stream/consumers";
import type { TLSSocket } from "node:tls";
import type { ApiAccess } from "../../common/kubeconfig";
import { call } from "../../provider/kube/api";
import type { Recorded } from "../contract/judge";

export class Front {
  /** Every request so far, each with the `area` that was set when it came. */
  readonly record: (Recorded & { area: string })[] = [];
  area = "";
  /** Each user's password. */
  readonly passwords = new Map<string, string>();
  /** The addresses at which the web console answers. */
  consoleAt: string[] = [];
  private readonly tokens = new Map<string, string>();
  private readonly server;

  constructor(
    private readonly real: ApiAccess,
    own: { certificate: string; key: string },
  ) {
    const tls = { cert: own.certificate, key: own.key, ca: real.ca, requestCert: true, rejectUnauthorized: false };
    this.server = createServer(tls, (request, response) => {
      this.answer(request, response).catch((error) => response.writeHead(502).end(String(error)));
    });
  }

  async start() {
    await once(this.server.listen(8443, "0.0.0.0"), "listening");
  }

  stop() {
    this.server.close().closeAllConnections();
  }

  private logIn({ headers }: IncomingMessage, response: ServerResponse) {
    const [user, password] = atob(String(headers.authorization?.split(" ")[1])).split(/:(.*)/s);
    if (this.passwords.get(user) !== password) return response.writeHead(401).end();
    const token = randomUUID();
    this.tokens.set(`Bearer ${token}`, user);
    return response.writeHead(302, { Location: `/oauth/token/implicit#access_token=${token}` }).end();
  }

  private async answer(request: IncomingMessage, response: ServerResponse) {
    const { method = "", url = "", headers } = request;
    const [body, contentType] = [await text(request), headers["content-type"]];
    this.record.push({ area: this.area, method, url, contentType, body });
    if (url.startsWith("/oauth/authorize?")) return this.logIn(request, response);
    if (url === "/console/")
      return response.writeHead(this.consoleAt.includes(String(request.socket.localAddress)) ? 200 : 502).end();

    const { CN, O } = (request.socket as TLSSocket).getPeerCertificate().subject ?? {};
    const passed = {
      "Impersonate-User": CN ?? this.tokens.get(String(headers.authorization)) ?? "system:anonymous",
      ...(O && { "Impersonate-Group": O }),
      ...(contentType && { "Content-Type": contentType }),
    };
    const answered = await call({ ...this.real, headers: passed, reuse: true }, url, body || undefined, method);
    return response.writeHead(Number(answered.response.statusCode)).end(answered.said);
  }
}
