/**
 * Opens and closes the tunnel of a remote lab: an SSH connection to the hypervisor, and a SOCKS server in front of it.
 * Both outlive the command that opened them.
 */
import { fork } from "node:child_process";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { LabError } from "../../common/errors";
import { writeJson } from "../../common/json";
import { homePath } from "../../common/paths";
import { type Destination, findDestination, loginArguments, ROUTER_PORTS, type Tunnel } from "../../common/remote";
import { quote } from "../../common/shell";
import { tryLock, withLock } from "../host/lock";
import { endOfOutput, type Result, tryRun } from "../host/run";
import { waitFor } from "../host/wait";
import { controlSocket, readRecord, recordFile, serverLock } from "./tunnel-files";

const folder = (): string => homePath("tunnels");

function exclusively({ port }: Tunnel, work: () => Promise<void>): Promise<void> {
  return withLock(homePath("locks/tunnels", String(port)), async () => {
    await mkdir(folder(), { recursive: true, mode: 0o700 });
    await work();
  });
}

function control({ via, port }: Tunnel, ...args: string[]): Promise<Result> {
  const all = ["-S", controlSocket(port), ...args, ...loginArguments(via)];
  return tryRun("ssh", all, { cwd: folder(), limitSeconds: 60 });
}

async function isConnected(tunnel: Tunnel): Promise<boolean> {
  return (await control(tunnel, "-O", "check")).status === 0;
}

function serverRuns({ port }: Tunnel): boolean {
  const release = tryLock(serverLock(folder(), port));
  release?.();
  return release === undefined;
}

/** Ends whatever has the control socket. That may also be an ssh from version 0.1.0, which listens on the port itself. */
async function stop(tunnel: Tunnel): Promise<void> {
  await control(tunnel, "-O", "exit");
  await waitFor(30, async () => !serverRuns(tunnel) && !(await isConnected(tunnel)), 0.1);
  await rm(join(folder(), controlSocket(tunnel.port)), { force: true });
}

/** Gives the reason if the server could not start. */
function startServer({ port }: Tunnel): Promise<string | undefined> {
  const server = fork(join(__dirname, "tunnel-server.ts"), [String(port)], {
    cwd: folder(),
    // The caller's variables may hold a passphrase, which a process that stays for days should not keep.
    env: { PATH: process.env.PATH },
    execArgv: ["--require", require.resolve("tsx/cjs")],
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  return new Promise((resolve) => {
    server.once("error", ({ message }) => resolve(message));
    server.once("disconnect", () => resolve("Its server has ended at once."));
    server.once("message", ({ failure }: { failure?: string }) => {
      resolve(failure);
      if (server.connected) server.disconnect();
      server.unref();
    });
  });
}

async function start(tunnel: Tunnel): Promise<void> {
  const { via, port } = tunnel;
  const failed = (reason: string, advice: string): LabError =>
    new LabError(`Could not open the tunnel through ${via}: ${reason}\n${advice}`);

  const login = await control(tunnel, "-oControlMaster=yes", "-oControlPersist=yes", "-f", "-N");
  if (login.status !== 0)
    throw failed(endOfOutput(login), "That host must let you in by key, and allow TCP forwarding.");

  const failure = await startServer(tunnel);
  if (failure === undefined) return;
  await stop(tunnel);
  const taken = failure.includes("EADDRINUSE");
  throw failed(failure, taken ? `End the program that listens on port ${port}: ss -ltnp shows it.` : "Try again.");
}

/** Two labs' ports may happen to be the same, and one lab's traffic must never go to the other's hypervisor. */
function portIsTaken({ via, port }: Tunnel, other: string): LabError {
  const close = `cd ${quote(folder())} && ssh -S ${controlSocket(port)} -O exit hypervisor`;
  return new LabError(
    `Could not open the tunnel through ${via}: another lab's tunnel, through ${other}, has port ${port}.\n` +
      `Close that one with: ${close}`,
  );
}

/** `choose` is given the destinations that the tunnel has had so far, and gives those that it has from now on. */
function open(tunnel: Tunnel, choose: (earlier: Destination[] | undefined) => Destination[]): Promise<void> {
  const { via, port } = tunnel;
  return exclusively(tunnel, async () => {
    const record = readRecord(folder(), port);
    const running = serverRuns(tunnel) && (await isConnected(tunnel));
    if (running && record && record.via !== via) throw portIsTaken(tunnel, record.via);

    const chosen = choose(record?.via === via ? record.destinations : undefined);
    const distinct = new Map(chosen.map((each) => [JSON.stringify([each.address, each.port, each.names]), each]));
    writeJson(recordFile(folder(), port), { via, port, destinations: [...distinct.values()] });
    if (running) return;
    await stop(tunnel);
    await start(tunnel);
  });
}

/** Adds the server that an HTTP or HTTPS URL names, unless it is among the destinations. */
function withServer(destinations: Destination[], server: string | undefined): Destination[] {
  if (server === undefined) return destinations;
  const url = new URL(server);
  const port = Number(url.port || (url.protocol === "http:" ? 80 : 443));
  if (findDestination(destinations, url.hostname, port)) return destinations;
  return [...destinations, { address: url.hostname, port, names: [] }];
}

/** The state of version 0.1.0 lists no destinations. Until an `up` has, the router is taken to be on the API's node. */
function assumedRouter(server: string | undefined): Destination[] {
  return server === undefined
    ? []
    : ROUTER_PORTS.map((port) => ({ address: new URL(server).hostname, port, names: [] }));
}

/** Opens the tunnel unless it is open. It then also forwards to its listed destinations, and to the URL `server`. */
export function openTunnel(tunnel: Tunnel, server?: string): Promise<void> {
  return open(tunnel, (earlier) => {
    if (tunnel.destinations) return withServer([...tunnel.destinations, ...(earlier ?? [])], server);
    return withServer(earlier ?? assumedRouter(server), server);
  });
}

/** Like `openTunnel`, and takes away the destinations that the lab no longer lists. */
export function openTunnelAsListed(tunnel: Tunnel, server: string): Promise<void> {
  const { destinations } = tunnel;
  return destinations ? open(tunnel, () => withServer(destinations, server)) : openTunnel(tunnel, server);
}

export function closeTunnel(tunnel: Tunnel): Promise<void> {
  return exclusively(tunnel, async () => {
    const record = readRecord(folder(), tunnel.port);
    if (record && record.via !== tunnel.via) return;
    await stop(tunnel);
    await rm(recordFile(folder(), tunnel.port), { force: true });
  });
}
