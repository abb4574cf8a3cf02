import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type Server } from "node:http";
import { type AddressInfo, connect, createServer as createPlainServer } from "node:net";
import { text } from "node:stream/consumers";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { listen, parseListenAddress } from "../../provider/console/address";
import { dialDirectly } from "../../provider/console/dial";
import { type RunningProxy, startProxy } from "../../provider/console/proxy";
import { eventually } from "../../provider/host/wait";

const HOST = "127.0.0.1";
const ANY_PORT = { host: HOST, port: 0 };
const portOf = (server: Pick<Server, "address">) => (server.address() as AddressInfo).port;

describe("the console's proxy", () => {
  /** It answers with what it was asked, and echoes what follows an upgrade. */
  const lab = createServer(async (asked, response) => {
    if (asked.url === "/hang-up") return asked.socket.destroy();
    if (asked.url === "/half") return response.write("half", () => asked.socket.destroy());
    if (asked.url === "/watch") return response.write("first");
    const body = await text(asked).catch(() => "");
    response.setHeader("Set-Cookie", ["a=1", "b=2"]);
    response.end(JSON.stringify({ method: asked.method, url: asked.url, headers: asked.headers, body }));
  }).on("upgrade", ({ url }, socket, early) => {
    socket.on("error", () => undefined).write(`HTTP/1.1 101 Switching Protocols\r\n\r\n${url} ${early}`);
    socket.pipe(socket);
  });
  let strangerVisits = 0;
  const stranger = createPlainServer((socket) => (strangerVisits++, socket.destroy()));
  let proxy: RunningProxy;
  let port: number;
  let deadPort: number;

  /** Sends the bytes, and gives all that comes back until the proxy or the server closes. */
  const exchange = (bytes: string | Uint8Array) => text(connect(proxy.port, HOST).end(bytes)).catch(() => "");
  const ask = async (path: string, { body = "", ...options } = {}) => {
    const sent = request({ host: HOST, port: proxy.port, path, agent: false, ...options });
    if (body) sent.write(body);
    const [response] = (await once(sent.end(), "response")) as [IncomingMessage];
    return response;
  };

  before(async () => {
    const dead = createPlainServer();
    for (const server of [lab, stranger, dead]) await listen(server, ANY_PORT);
    [port, deadPort] = [portOf(lab), portOf(dead)];
    const destinations = [
      { address: HOST, port, names: ["master.lab.test", ".apps.lab.test"] },
      { address: HOST, port: deadPort, names: ["down.lab.test"] },
    ];
    proxy = await startProxy({ destinations, authorities: ["first\n", "second\n"] }, dialDirectly, ANY_PORT);
    dead.close();
  });
  after(() => {
    proxy.close();
    for (const server of [lab, stranger]) server.close();
  });

  it("tunnels to the lab's names, which no DNS knows, and to its address", async () => {
    for (const name of ["master.lab.test", "MASTER.Lab.test", "any.thing.apps.lab.test", HOST]) {
      const said = await exchange(`CONNECT ${name}:${port} HTTP/1.1\r\n\r\nGET /early HTTP/1.0\r\n\r\n`);
      assert.match(said, /^HTTP\/1.1 200 [^]*"url":"\/early"/, name);
    }
  });

  it("forwards a plain request with its body, under the name asked for and without the proxy's own headers", async () => {
    const headers = { Host: "other.test", "Proxy-Authorization": "Basic company", Cookie: "c=3" };
    const response = await ask(`http://shop.apps.lab.test:${port}/cart?id=1`, { method: "POST", headers, body: "é" });
    const seen = JSON.parse(await text(response));
    assert.deepEqual([seen.method, seen.url, seen.body], ["POST", "/cart?id=1", "é"]);
    assert.deepEqual([seen.headers.host, seen.headers.cookie], [`shop.apps.lab.test:${port}`, "c=3"]);
    assert.equal(seen.headers["proxy-authorization"], undefined);
    assert.deepEqual(response.headers["set-cookie"], ["a=1", "b=2"]);
  });

  it("passes a websocket, in a tunnel or plain", async () => {
    const headers = "Host: a.apps.lab.test\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n";
    const place = `a.apps.lab.test:${port}`;
    for (const start of [`CONNECT ${place} HTTP/1.1\r\n\r\nGET /logs`, `GET http://${place}/logs`]) {
      const client = connect(proxy.port, HOST);
      let said = "";
      client.on("data", (chunk) => (said += chunk)).write(`${start} HTTP/1.1\r\n${headers}one`);
      while (!said.endsWith("one")) await once(client, "data");
      await once(client.end(" two"), "close");
      assert.match(said, /101 Switching Protocols\r\n\r\n\/logs one two$/);
    }
  });

  it("refuses every other name, address and port, in each kind of request", async () => {
    const other = portOf(stranger);
    const places = [
      ...[HOST, "localhost", "master.lab.test", "a.apps.lab.test"].map((host) => `${host}:${other}`),
      ...["localhost", "[::1]", "other.test", "xapps.lab.test", "master.lab.test.other.test", "down.lab.test"].map(
        (host) => `${host}:${port}`,
      ),
      `master.lab.test:${port}@${HOST}:${other}`,
    ];
    for (const place of places) {
      assert.match(
        await exchange(`CONNECT ${place} HTTP/1.1\r\n\r\n`),
        /^HTTP\/1.1 403 [^]*not part of the lab/,
        place,
      );
      const upgrade = `GET http://${place}/ HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n`;
      assert.match(await exchange(upgrade), /^HTTP\/1.1 403 /, place);
      const plain = await ask(`http://${place}/`, { headers: { Host: `master.lab.test:${port}` } });
      assert.equal(plain.resume().statusCode, 403, place);
    }
    assert.equal(strangerVisits, 0);
  });

  it("says which server does not answer, and never passes half an answer for a whole one", async () => {
    assert.match(
      await exchange(`CONNECT down.lab.test:${deadPort} HTTP/1.1\r\n\r\n`),
      /502 [^]*down.lab.test:\d+ does/,
    );
    assert.equal((await ask(`http://master.lab.test:${port}/hang-up`)).resume().statusCode, 502);
    await assert.rejects(ask(`http://master.lab.test:${port}/half`).then(text));
  });

  it("lets go of the server when a client leaves in the middle of an answer", async () => {
    const plain = await ask(`http://master.lab.test:${port}/watch`);
    await once(plain, "data");
    plain.destroy();
    const tunnelled = connect(proxy.port, HOST);
    tunnelled.write(`CONNECT master.lab.test:${port} HTTP/1.1\r\n\r\n`);
    await once(tunnelled, "data");
    tunnelled.resetAndDestroy();
    const open = () => new Promise((resolve) => lab.getConnections((_error, count) => resolve(count)));
    await eventually(30, async () => assert.equal(await open(), 0));
  });

  it("outlives clients that send nonsense or leave at any byte", async () => {
    for (const line of ["CONNECT master.lab.test:99999", "CONNECT :", "GET https://master.lab.test/", "OPTIONS *"]) {
      const client = connect(proxy.port, HOST);
      client.write(`${line} HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n`);
      assert.match(await text(client), /^HTTP\/1.1 400 /, line);
    }
    await fc.assert(
      fc.asyncProperty(fc.uint8Array(), async (bytes) => assert.doesNotMatch(await exchange(bytes), / 200 /)),
      { seed: 1, numRuns: 50 },
    );
    const place = `master.lab.test:${port}`;
    for (const whole of [
      `CONNECT ${place} HTTP/1.1\r\n\r\nGET`,
      `POST http://${place}/ HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\nhalf`,
    ]) {
      for (let length = 1; length <= whole.length; length++) {
        const client = connect(proxy.port, HOST);
        client.write(whole.slice(0, length), () => client.resetAndDestroy());
        await once(client, "close");
      }
    }
    assert.equal((await ask(`http://${place}/`)).resume().statusCode, 200);
  });

  it("serves the CAs, and a script that sends only the lab's names to the address that the client has used", async () => {
    assert.equal(await text(await ask("/ca.crt")), "first\nsecond\n");
    const script = await text(await ask("/proxy.pac", { headers: { Host: "teacher.test:8080" } }));
    const route = (host: string) => runInNewContext(`${script}; FindProxyForURL("", host)`, { host });
    for (const host of ["Master.lab.test", "a.apps.lab.test", HOST])
      assert.equal(route(host), "PROXY teacher.test:8080");
    for (const host of ["other.test", "xapps.lab.test", "xmaster.lab.test"]) assert.equal(route(host), "DIRECT");
    assert.equal((await ask("/other")).resume().statusCode, 404);
  });

  it("says that a port is in use", async () => {
    await assert.rejects(listen(createPlainServer(), { host: HOST, port }), /127.0.0.1:\d+: the port is in use/);
  });
});

describe("the address of --listen", () => {
  it("is an IP address with or without a port", () => {
    assert.deepEqual(
      ["0.0.0.0", "192.0.2.1:8080", "::", "[::1]", "[::1]:8080", "localhost:80"].map(parseListenAddress),
      [
        { host: "0.0.0.0" },
        { host: "192.0.2.1", port: 8080 },
        { host: "::" },
        { host: "::1" },
        { host: "::1", port: 8080 },
        { host: "127.0.0.1", port: 80 },
      ],
    );
  });

  it("is never guessed, since a guess could open the lab to a network", () => {
    for (const given of ["", "3128", ":3128", "teacher.test", "192.0.2", "192.0.2.1:", "http://192.0.2.1:3128"]) {
      assert.throws(() => parseListenAddress(given), { exitStatus: 2, message: /IP address[^]*This machine has/ });
    }
    for (const port of [0, 65536]) assert.throws(() => parseListenAddress(`192.0.2.1:${port}`), /from 1 to 65535/);
  });
});
