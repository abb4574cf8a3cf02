import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import execa from "execa";
import { homePath } from "../../common/paths";
import { loginArguments, type Tunnel } from "../../common/remote";
import { blueprint } from "../../components/distributions";
import { browserDestinations } from "../../components/distributions/consoles";
import { labDestinations } from "../../components/distributions/destinations";
import { dialThrough } from "../../provider/console/dial";
import { startProxy } from "../../provider/console/proxy";
import { eventually, pause } from "../../provider/host/wait";
import { call } from "../../provider/kube/api";
import { probe } from "../../provider/kube/probe";
import { runScript, ssh, withSharedConnection } from "../../provider/ssh";
import { closeTunnel, openTunnel, openTunnelAsListed } from "../../provider/ssh/tunnel";
import { scratchFolder } from "../support/project";
import { farCertificate } from "../support/proxy";
import { type Hypervisor, overSsh, startHypervisor } from "../support/remote";
import { startGuest } from "../support/sshd";

const [MASTER, NEIGHBOUR, PORT] = ["192.0.2.10", "192.0.2.77", 29999];
const API = `https://${MASTER}:8443`;
const LARGE = 8_000_000;

/** Every plain server answers with the address and port that it was reached at, or with the names that it was asked by. */
const SERVERS = `
  const answer = ({ socket, url, headers }, response) =>
    url === "/names" ? response.end(headers.host + " " + socket.servername) :
    response.end(url === "/large" ? Buffer.alloc(${LARGE}) : socket.localAddress + ":" + socket.localPort);
  for (const port of [80, 5000, 9090]) require("http").createServer(answer).listen(port, "0.0.0.0");
  const [key, cert] = process.argv.slice(2).map((file) => require("fs").readFileSync(file));
  require("https").createServer({ key, cert }, answer).listen(8443, "0.0.0.0");`;

describe("the way to a remote lab", () => {
  const saved = { ...process.env };
  let far: Hypervisor;
  let sshd: Awaited<ReturnType<typeof overSsh>>;
  let servers: execa.ExecaChildProcess;
  let ca: string;
  /** As version 0.1.0 stored it. */
  let stored: Tunnel;

  const config = { network: { cidr: "192.0.2.0/24" }, nodes: { master01: { role: "master", address: MASTER } } };
  const labWith = (addons: object) => blueprint({ ...config, addons }, "test");
  const listed = (addons = {}): Tunnel => ({ ...stored, destinations: labDestinations(labWith(addons)) });
  const get = async (place: string) => {
    const { stdout, failed } = await execa("curl", ["-s", "-x", `socks5h://127.0.0.1:${PORT}`, `http://${place}`], {
      reject: false,
    });
    return failed ? "refused" : stdout;
  };
  const listener = async () => (await execa("ss", ["-Hltnp", "sport", "=", String(PORT)])).stdout;

  before(async () => {
    far = await startHypervisor();
    sshd = await overSsh(far);
    Object.assign(process.env, { PATH: sshd.path, OKD_LAB_HOME: scratchFolder() });
    stored = { via: sshd.uri, port: PORT };
    const { key, certificate } = await farCertificate();
    ca = readFileSync(certificate, "utf8");
    const script = join(scratchFolder(), "servers.js");
    writeFileSync(script, SERVERS);
    for (const address of [MASTER, NEIGHBOUR]) await far.inside(`ip address add ${address}/32 dev lo`);
    servers = execa("env", [...far.enter, process.execPath, script, key, certificate], { reject: false });
    await eventually(60, () => far.inside("ss -Hltn | grep -q :8443"));
  });
  afterEach(() => closeTunnel(stored));
  after(async () => {
    Object.assign(process.env, saved);
    if (!saved.OKD_LAB_HOME) delete process.env.OKD_LAB_HOME;
    servers.kill();
    sshd.stop();
    await far.stop();
  });

  it("carries a probe to a node's address, under a name that nothing resolves", async () => {
    const ask = async (url: string) => (await probe(url, MASTER, listed())).body;
    assert.equal(await ask("http://any.apps.okd.test/"), `${MASTER}:80`);
    assert.equal(await ask("https://lb01.okd.test:8443/names"), "lb01.okd.test:8443 lb01.okd.test");
    await assert.rejects(ask("https://console.apps.okd.test/health"));
  });

  it("leads to the API and the router, and to nothing else that the hypervisor reaches", async () => {
    await openTunnel(listed());
    assert.equal((await call({ server: API, ca, tunnel: stored }, "/")).said, `${MASTER}:8443`);
    for (const name of [MASTER, "Console.apps.okd.test"]) assert.equal(await get(name), `${MASTER}:80`);
    assert.equal((await get(`${MASTER}/large`)).length, LARGE);
    for (const place of [NEIGHBOUR, `${MASTER}:9090`, "127.0.0.1:9090", "localhost", "[::1]", "xapps.okd.test"]) {
      assert.equal(await get(place), "refused", place);
    }
  });

  it("carries the console's proxy, which reaches less than the tunnel and opens it again when it has gone", async () => {
    const destinations = browserDestinations(labWith({ registry: true }));
    const dial = await dialThrough(listed({ registry: true }));
    const proxy = await startProxy({ destinations, authorities: [ca] }, dial, { host: "127.0.0.1", port: 0 });
    const through = async (...args: string[]) =>
      (await execa("curl", ["-sk", "-x", `http://127.0.0.1:${proxy.port}`, ...args])).stdout;
    try {
      assert.equal(await through("https://master01.okd.test:8443/names"), "master01.okd.test:8443 master01.okd.test");
      assert.equal((await through("--proxytunnel", "http://any.apps.okd.test/large")).length, LARGE);
      for (const place of [NEIGHBOUR, `${MASTER}:5000`, "127.0.0.1:9090"]) {
        assert.match(await through(`http://${place}/`), /is not part of the lab/, place);
      }
      await closeTunnel(stored);
      const pages = await Promise.all([1, 2, 3].map(() => through("http://any.apps.okd.test/")));
      assert.deepEqual(pages, Array(3).fill(`${MASTER}:80`));
    } finally {
      proxy.close();
    }
  });

  it("follows an add-on that comes and goes, without being opened again", async () => {
    await openTunnelAsListed(listed(), API);
    const first = await listener();
    await openTunnelAsListed(listed({ registry: true }), API);
    await openTunnel(stored, API);
    assert.equal(await get(`${MASTER}:5000`), `${MASTER}:5000`);
    await openTunnelAsListed(listed(), API);
    assert.deepEqual([await get(`${MASTER}:5000`), await listener()], ["refused", first]);
  });

  it("takes the place of a tunnel that version 0.1.0 left open, at the same address", async () => {
    const cwd = homePath("tunnels");
    mkdirSync(cwd, { recursive: true });
    const released = `-S ${PORT} -oControlMaster=yes -oControlPersist=yes -f -N -D 127.0.0.1:${PORT}`.split(" ");
    await execa("ssh", [...released, ...loginArguments(stored.via)], { cwd, stdio: "ignore" });
    assert.equal(await get(NEIGHBOUR), `${NEIGHBOUR}:80`);

    await openTunnelAsListed(stored, API);
    assert.deepEqual([await get(NEIGHBOUR), await get(MASTER)], ["refused", `${MASTER}:80`]);
    const { stdout } = await execa("curl", ["-sk", "-x", `socks5://127.0.0.1:${PORT}`, API]);
    assert.equal(stdout, `${MASTER}:8443`);
  });

  it("serves a request that arrives in pieces, after a client that speaks no SOCKS", async () => {
    await openTunnel(listed());
    await once(connect(PORT, "127.0.0.1").end("GET / HTTP/1.0\r\n\r\n").resume(), "close");
    const client = connect({ port: PORT, host: "127.0.0.1", noDelay: true });
    for (const byte of [5, 1, 0, 5, 1, 0, 1, 192, 0, 2, 10, 0]) {
      client.write(Buffer.from([byte]));
      await pause(0.01);
    }
    client.write(Buffer.concat([Buffer.from([80]), Buffer.from("GET / HTTP/1.0\r\n\r\n")]));
    assert.match(Buffer.concat(await client.toArray()).toString(), /200 OK[^]*192.0.2.10:80$/);
  });

  it("opens again with the same destinations after its server was killed, and closes whole", async () => {
    await openTunnel(listed({ registry: true }));
    process.kill(Number(/pid=(\d+)/.exec(await listener())?.[1]), "SIGKILL");
    await eventually(60, async () => assert.equal(await listener(), ""));
    await openTunnel(stored, API);
    assert.equal(await get(`${MASTER}:5000`), `${MASTER}:5000`);
    await closeTunnel(stored);
    assert.equal(await listener(), "");
    await eventually(60, async () => assert.equal(await far.inside("ss -Htn state established sport = 2222"), ""));
  });

  it("says when a program or another lab's tunnel has its port", async () => {
    const squatter = createServer().listen(PORT, "127.0.0.1");
    await assert.rejects(openTunnel(stored, API), /End the program that listens on port 29999/);
    squatter.close();
    await openTunnel(listed());
    const other = { via: "qemu+ssh://far/session", port: PORT };
    await assert.rejects(call({ server: API, ca, tunnel: other }, "/"), /another lab's tunnel.*has port 29999/);
    await closeTunnel(other);
    assert.equal(await get(MASTER), `${MASTER}:80`);
  });

  it("runs each lab's commands on its own master, when two have one address", async () => {
    const [a, b] = [await startGuest(2201), await startGuest(2201, ["nsenter", "-t", far.holder, "-n"])];
    try {
      const remote = { ...b.connection, via: sshd.uri };
      await withSharedConnection(a.connection, async () => {
        // The client's port stays the same once the connection is shared.
        const client = () => runScript(a.connection, "ask", "echo $SSH_CLIENT");
        await eventually(60, async () => assert.equal(await client(), await client()));
        assert.equal(await runScript(remote, "ask", "echo $HOME"), `${b.folder}/home\n`);
        const { connected } = await ssh({ ...a.connection, hostKey: b.connection.hostKey }, ["true"]);
        assert.equal(connected, false);
      });
    } finally {
      await Promise.all([a.stop(), b.stop()]);
    }
  });
});
