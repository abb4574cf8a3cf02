/**
 * The SOCKS server of a tunnel: a program of its own, which runs in the tunnels' folder and takes the port as its argument.
 * Every user of this host can connect to that port, and ssh's own SOCKS server would take them to all that the
 * hypervisor reaches. This one forwards only to the destinations in the tunnel's record.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { messageOf } from "../../common/errors";
import { type Destination, findDestination } from "../../common/remote";
import { tryLock } from "../host/lock";
import { readRequest, REPLY, reply } from "./socks";
import { controlSocket, readRecord, serverLock } from "./tunnel-files";

const REQUEST_LIMIT_SECONDS = 30;

const port = Number(process.argv[2]);

/** Joins the client to the destination, through the SSH connection that is open. */
function forward(client: Socket, destination: Destination): void {
  // Without the control socket ssh would dial for itself, which this ProxyCommand prevents.
  const settings = ["-F", "/dev/null", "-S", controlSocket(port), "-oProxyCommand=false"];
  const ssh = spawn("ssh", [...settings, "-W", `${destination.address}:${destination.port}`, "hypervisor"], {
    stdio: ["pipe", "pipe", "ignore"],
  });
  ssh.on("error", () => client.destroy());
  // What the client sends after the far side has closed is dropped.
  ssh.stdin.on("error", () => undefined);
  ssh.on("close", () => client.destroySoon());
  client.on("close", () => {
    ssh.stdout.destroy();
    ssh.kill();
  });
  client.write(reply(REPLY.granted));
  client.pipe(ssh.stdin);
  ssh.stdout.pipe(client);
}

async function serve(client: Socket): Promise<void> {
  client.setTimeout(REQUEST_LIMIT_SECONDS * 1000, () => client.destroy());
  const request = await readRequest(client);
  const destination = findDestination(readRecord(".", port)?.destinations ?? [], request.host, request.port);
  if (!destination) {
    client.end(reply(REPLY.notAllowed)).resume();
    return;
  }
  // A watch or a shell may be silent for hours.
  client.setTimeout(0);
  forward(client, destination);
}

async function start(): Promise<void> {
  if (!tryLock(serverLock(".", port))) throw new Error("Its server is running already.");

  // ssh closes this idle connection when it ends, and the server ends with it.
  const control = connect({ path: `./${controlSocket(port)}` });
  await once(control, "connect");
  control.on("error", () => control.destroy());
  control.on("close", () => process.exit(0)).resume();

  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    client.on("error", () => client.destroy());
    serve(client).catch(() => client.destroySoon());
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
}

// The command that started the server waits for one message.
start().then(
  () => process.send?.({}),
  (error: unknown) => process.send?.({ failure: messageOf(error) }, () => process.exit(1)),
);
