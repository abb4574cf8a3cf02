import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import execa from "execa";
import { asInput } from "../../common/shell";
import { addonsOf } from "../../components/addons";
import { blueprint } from "../../components/distributions";
import { readResults } from "../../provider/preflight/results";
import { farCertificate } from "../support/proxy";
import { startRegistry } from "../support/registry";

describe("a node's check of the user's registry", () => {
  const stops: (() => unknown)[] = [];
  const images = ["quay.io/team/app:1"];
  const password = `it's "$(x)" é`;
  let caFile: string;

  async function check(registry: object) {
    const [{ steps }] = addonsOf(blueprint({ addons: { registry: { images, ...registry } } }, "test"));
    const { stdout } = await execa("bash", ["-s"], { input: asInput(steps[0].script) });
    const [{ cause = "ok", message }] = readResults(stdout, "node");
    return `${cause}: ${message}`;
  }

  before(async () => {
    const far = await farCertificate();
    caFile = far.certificate;
    const registries = await Promise.all([startRegistry(5010, images, far), startRegistry(5011, images)]);
    // A hosted registry, which trades a login for a token.
    const hosted = createServer(({ url = "", headers: { authorization } }, response) => {
      const login = `Basic ${Buffer.from(`me:${password}`).toString("base64")}`;
      if (url === "/token?service=hub&scope=repository:team/app:pull" && authorization === login)
        return response.end('{"token": "t"}');
      const challenge = 'Bearer realm="http://127.0.0.1:5012/token",service="hub",scope="repository:team/app:pull"';
      return response.writeHead(authorization === "Bearer t" ? 200 : 401, { "WWW-Authenticate": challenge }).end();
    });
    await once(hosted.listen(5012, "127.0.0.1"), "listening");
    stops.push(() => hosted.close(), ...registries.map(({ stop }) => stop));
    for (const rule of ["5013 -j DROP", "5014 -j REJECT --reject-with icmp-host-prohibited"]) {
      await execa.command(`iptables -A INPUT -p tcp --dport ${rule}`);
    }
  });
  after(() => Promise.all(stops.map((stop) => stop())));

  const tls = "https://192.0.2.10:5010";
  const cases: [string, () => object, RegExp][] = [
    ["one with its CA", () => ({ url: tls, caFile }), /^ok/],
    ["one in plain HTTP", () => ({ url: "http://127.0.0.1:5011" }), /^ok/],
    ["one with a login", () => ({ url: "http://127.0.0.1:5012", user: "me", password }), /^ok/],
    ["a wrong login", () => ({ url: "http://127.0.0.1:5012", user: "me", password: "x" }), /refuses the login/],
    ["no route", () => ({ url: "http://192.0.2.10:5014" }), /^registry-unreachable: There is no route/],
    ["a refusal", () => ({ url: "http://127.0.0.1:5015" }), /^registry-unreachable: .* refuses the connection/],
    ["a timeout", () => ({ url: "http://192.0.2.10:5013" }), /^registry-unreachable: .* within the timeout/],
    ["HTTP against TLS", () => ({ url: "http://192.0.2.10:5010" }), /speaks TLS/],
    ["TLS against HTTP", () => ({ url: "https://127.0.0.1:5011" }), /speaks plain HTTP/],
    ["an untrusted certificate", () => ({ url: tls }), /^registry-cert-untrusted/],
    ["a missing image", () => ({ url: tls, caFile, images: ["team/none:1"] }), /^image-not-found: .*team\/none:1/],
  ];
  for (const [name, registry, expected] of cases) {
    it(`knows ${name}`, async () => assert.match(await check(registry()), expected));
  }
});
