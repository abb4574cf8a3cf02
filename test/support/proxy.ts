import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { join } from "node:path";
import execa from "execa";
import { eventually } from "../../provider/host/wait";
import { scratchFolder } from "./project";

/** An address on this namespace's loopback that no client takes for local, and that guests have no route to. */
async function farAddress() {
  const { stdout } = await execa("ip", ["route", "show", "default"]);
  if (stdout) throw new Error("This test adds an address, and so must run in a namespace: use scripts/test TIER.");
  await execa("ip", ["address", "replace", "192.0.2.10/32", "dev", "lo"]);
  return "192.0.2.10";
}

/** A certificate for that address, which is its own CA. */
export async function farCertificate() {
  const folder = scratchFolder();
  const [certificate, key] = [join(folder, "ca.crt"), join(folder, "ca.key")];
  const host = await farAddress();
  const subject = ["-subj", "/CN=far", "-addext", `subjectAltName=IP:${host}`];
  await execa("openssl", [
    "req",
    "-x509",
    "-nodes",
    "-newkey",
    "rsa:2048",
    "-keyout",
    key,
    "-out",
    certificate,
    ...subject,
  ]);
  return { host, certificate, key };
}

/** A web server with these files. */
export async function startMirror(port: number, files: Record<string, string>) {
  const answer: RequestListener = ({ url = "" }, response) =>
    response.writeHead(url in files ? 200 : 404).end(files[url]);
  const server = createServer(answer).listen(port, await farAddress());
  await once(server, "listening");
  return { url: `http://192.0.2.10:${port}`, stop: () => server.close().closeAllConnections() };
}

/** A real proxy on every address. */
export async function startProxy(port: number, access: "login" | "no login" = "login") {
  const cwd = scratchFolder();
  const password = "proxy-hush.7";
  writeFileSync(
    join(cwd, "config"),
    `Port ${port}\nListen 0.0.0.0\nLogFile "${cwd}/log"\nLogLevel Connect\n${access === "login" ? `BasicAuth lab ${password}\n` : ""}`,
  );
  const server = execa("tinyproxy", ["-d", "-c", "config"], { cwd, reject: false, stdio: "ignore" });
  await eventually(20, () => execa("curl", ["-s", `http://127.0.0.1:${port}`]));
  return {
    password,
    url: (host: string) => `http://${access === "login" ? `lab:${password}@` : ""}${host}:${port}`,
    log: () => readFileSync(join(cwd, "log"), "utf8"),
    stop: async () => void (server.kill(), await server),
  };
}
