import execa from "execa";
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { createServer, type RequestListener, type Server } from "node:http";
import { createServer as createTlsServer, request } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { publicSources } from "../../cli/setup/public-sources";
import { type Source, type SourceResult, surveySources } from "../../provider/preflight/survey";
import { useFileServer } from "../support/file-server";
import { commitAll, Project, scratchFolder } from "../support/project";
import { farCertificate } from "../support/proxy";
import { startRegistry } from "../support/registry";

const quiet = () => undefined;
const verdicts = (found: SourceResult[]) => found.map(({ status, cause }) => [status, cause].join(" ").trim());

async function listen(server: Server, host: string) {
  await once(server.listen(0, host), "listening");
  return `${host}:${(server.address() as AddressInfo).port}`;
}

describe("the survey of sources", () => {
  const site = useFileServer();
  const files = (...paths: string[]) =>
    paths.map((path): Source => ({ kind: "file", name: "a file", address: `${site.url}/${path}` }));

  it("reports each address by itself, and asks once more for what has failed", async () => {
    site.answer = ({ url }, response) => {
      const isFirst = site.requests.filter((each) => each.url === url).length === 1;
      response.writeHead(url === "/gone" ? 404 : url === "/moody" && isFirst ? 403 : 200).end("content");
    };
    const said: string[] = [];
    const found = await surveySources(files("gone", "moody", "there"), (line) => said.push(line));
    assert.deepEqual(verdicts(found), ["failed source-unreachable", "ok", "ok"]);
    assert.equal(found[0].message, `Cannot get ${site.url}/gone (a file): the server answers 404`);
    assert.equal(site.requests.map(({ url }) => url).join(" "), "/gone /moody /there /gone /moody");
    assert.match(said.join("\n"), /for 3 addresses.*\n.*: 2 of 3 addresses answer/);
  });

  it("gives up on a silent host, and still names each of its addresses", async () => {
    site.answer = () => undefined;
    const found = await surveySources(files("a", "b", "c"), quiet, { requestSeconds: 0.5, hostSeconds: 0.4 });
    assert.deepEqual(verdicts(found), Array(3).fill("failed source-unreachable"));
    assert.match(found[2].message, /\/c \(a file\): not asked, since its host kept failing \(no answer within/);
    assert.ok(!site.requests.some(({ url }) => url !== "/a"));
  });

  it("asks for the very commit, and not only for its repository", async () => {
    const cwd = scratchFolder();
    await commitAll(cwd);
    await execa("git", ["config", "uploadpack.allowFilter", "true"], { cwd });
    const { stdout: pinned } = await execa("git", ["rev-parse", "HEAD"], { cwd });
    await commitAll(cwd);
    const at = (commit: string): Source => ({ kind: "commit", name: "installer", address: `file://${cwd}`, commit });
    const found = await surveySources([at(pinned), at("1".repeat(40))], quiet);
    assert.deepEqual(verdicts(found), ["ok", "failed source-unreachable"]);
  });

  describe("in a registry", () => {
    let registry: Awaited<ReturnType<typeof startRegistry>>;
    let front: Server;
    let frontHost: string;
    let ca: string;
    const manifestMethods: unknown[] = [];
    const images = (host: string, ...names: string[]) =>
      names.map((name): Source => ({ kind: "image", name: "image", address: `${host}/${name}` }));

    /** Stands before the registry as Docker Hub's front does: it wants a token for each repository, and has a limit. */
    const wantsToken: RequestListener = ({ url = "", method, headers }, response) => {
      const { pathname, searchParams } = new URL(url, `https://${frontHost}`);
      if (pathname === "/token") {
        return response.end(JSON.stringify({ token: `${searchParams.get("service")}/${searchParams.get("scope")}` }));
      }
      manifestMethods.push(method);
      const scope = `repository:${/^\/v2\/(.+)\/manifests\//.exec(pathname)?.[1]}:pull`;
      if (headers.authorization !== `Bearer front/${scope}` || scope.includes("private")) {
        const challenge = `Bearer realm="https://${frontHost}/token",service="front",scope="${scope}"`;
        return response.writeHead(401, { "www-authenticate": challenge }).end();
      }
      if (scope.includes("busy")) return response.writeHead(429).end();
      const options = { method, headers: { accept: headers.accept }, ca: readFileSync(ca) };
      request(registry.url + url, options, (answer) => answer.pipe(response.writeHead(answer.statusCode ?? 500))).end();
    };

    before(async () => {
      const far = await farCertificate();
      ca = far.certificate;
      registry = await startRegistry(5012, ["any/team/app:1"], far);
      front = createTlsServer({ key: readFileSync(far.key), cert: readFileSync(ca) }, wantsToken);
      frontHost = await listen(front, far.host);
    });
    beforeEach(() => (process.env.CURL_CA_BUNDLE = ca));
    after(async () => {
      front?.close();
      await registry?.stop();
    });

    it("finds a tag, and misses a tag or a repository that is gone", async () => {
      const sources = images(new URL(registry.url).host, "team/app:1", "team/app:2", "team/none:1");
      const found = await surveySources(sources, quiet);
      assert.deepEqual(verdicts(found), ["ok", "failed image-not-found", "failed image-not-found"]);
    });

    it("gets a token where one is wanted, pulls no manifest, and takes a rate limit for a warning", async () => {
      const found = await surveySources(images(frontHost, "team/app:1", "team/app:2", "private:1", "busy:1"), quiet);
      const gone = "failed image-not-found";
      assert.deepEqual(verdicts(found), ["ok", gone, gone, "warning registry-rate-limit"]);
      assert.deepEqual([...new Set(manifestMethods)], ["HEAD"]);
    });

    it("does not take an untrusted certificate for a missing image", async () => {
      delete process.env.CURL_CA_BUNDLE;
      const found = await surveySources(images(frontHost, "team/app:1"), quiet);
      assert.deepEqual(verdicts(found), ["failed registry-cert-untrusted"]);
    });
  });
});

describe("lab doctor --sources", () => {
  const project = new Project("dev");
  let tunnels: string[];
  let proxyUrl: string;
  const proxy = createServer().on("connect", ({ url = "" }, socket) => {
    tunnels.push(url);
    socket.on("error", quiet).end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  before(async () => (proxyUrl = `http://${await listen(proxy, "127.0.0.1")}`));
  beforeEach(() => (tunnels = []));
  after(() => proxy.close());

  it("asks through the stack's proxy, and fails with a line for each address", async () => {
    project.configure({ proxy: { url: proxyUrl.replace("//", "//me:hush@") } });
    const said = await project.fails("scripts/lab", "doctor", "--sources");
    assert.equal(said.match(/^FAILED \[proxy-failed\] /gm)?.length, publicSources().length, said);
    assert.doesNotMatch(said, /hush/);
  });

  it("needs no stack, takes the environment's proxy, and prints one JSON document", async () => {
    rmSync(project.stackFile);
    const env = { ...project.env, https_proxy: proxyUrl, OKD_LAB_CACHE: join(project.root, "cache") };
    const { exitCode, stdout, stderr } = await project.attempt("scripts/lab", ["doctor", "--sources", "--json"], {
      env,
    });
    const { ok, checks } = JSON.parse(stdout) as { ok: boolean; checks: SourceResult[] };
    assert.deepEqual([exitCode, ok], [1, false]);
    const addresses = (all: { address: string }[]) => all.map(({ address }) => address).sort();
    assert.deepEqual(addresses(checks), addresses(publicSources()));
    for (const host of ["registry-1.docker.io", "quay.io", "github.com"]) assert.ok(tunnels.includes(`${host}:443`));
    assert.match(stderr, /^quay\.io: 0 of \d+ addresses answer$[^]*No address has answered/m);
  });
});
