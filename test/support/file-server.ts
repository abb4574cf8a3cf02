import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import execa from "execa";
import { digest } from "../../common/digest";
import { cachePath } from "../../common/paths";
import { scratchFolder } from "./project";

/** Gives each test of the calling suite an empty cache, and a server on loopback whose answers the test sets. */
export function useFileServer() {
  const environment = { ...process.env };
  const notFound: RequestListener = (_request, response) => response.writeHead(404).end();
  const site = { url: "", requests: [] as IncomingMessage[], answer: notFound };
  const server = createServer((request, response) => {
    site.requests.push(request);
    site.answer(request, response);
  });
  before(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    site.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  });
  beforeEach(() => {
    Object.assign(site, { requests: [], answer: notFound });
    Object.assign(process.env, { OKD_LAB_CACHE: scratchFolder(), no_proxy: "127.0.0.1" });
  });
  after(() => {
    server.close();
    server.closeAllConnections();
    for (const name of Object.keys(process.env)) if (!(name in environment)) Reflect.deleteProperty(process.env, name);
    Object.assign(process.env, environment);
  });
  return site;
}

export function writeFiles(folder: string, files: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { mode: 0o755 });
  }
  return folder;
}

/** The bytes of a tar archive of these files. */
export async function archiveOf(files: Record<string, string | Buffer>, ...flags: string[]) {
  const cwd = writeFiles(scratchFolder(), files);
  return (
    await execa("tar", ["-c", ...flags, ...Object.keys(files)], { cwd, encoding: null, stripFinalNewline: false })
  ).stdout;
}

/** Puts a download without a checksum into the cache as version 0.1.0 did, unchecked. */
export function cacheUnchecked({ name, url }: { name: string; url: string }, content: string | Buffer) {
  const entry = `${name.toLowerCase().replaceAll(" ", "-")}-${digest(url)}`;
  writeFiles(cachePath("artefacts"), {
    [`${entry}/file`]: content,
    [`${entry}.json`]: JSON.stringify({ name, recipe: url }),
  });
}
