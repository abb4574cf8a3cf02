import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import type { Connection } from "../../common/node";
import { withScratch } from "../../common/paths";
import { redact } from "../../common/redact";
import { loginArguments } from "../../common/remote";
import { asInput, quote, ROOT_SHELL } from "../../common/shell";
import { endOfOutput, type Result, type RunOptions, tryRun } from "../host/run";
import { pause } from "../host/wait";

interface SshOptions extends RunOptions {
  /** More options for `ssh` itself. */
  flags?: string[];
}

const SETTINGS = [
  "BatchMode=yes",
  "IdentitiesOnly=yes",
  "IdentityAgent=none",
  "IdentityFile=key",
  "StrictHostKeyChecking=yes",
  "HostKeyAlias=node",
  "UserKnownHostsFile=known_hosts",
  "GlobalKnownHostsFile=/dev/null",
  "UpdateHostKeys=no",
  // CentOS 7 has nothing newer, and the post-quantum exchanges take an emulated guest seconds.
  "KexAlgorithms=curve25519-sha256,curve25519-sha256@libssh.org",
  "IgnoreUnknown=WarnWeakCrypto",
  "WarnWeakCrypto=no",
  "ConnectTimeout=15",
  "ServerAliveInterval=15",
  "ServerAliveCountMax=8",
  "ExitOnForwardFailure=yes",
  "LogLevel=ERROR",
  // Status 255 alone does not tell a failed dial from a failed command.
  "PermitLocalCommand=yes",
  "LocalCommand=touch connected",
];

function proxyCommand({ via }: Connection): string[] {
  const login = via && loginArguments(via).map((word) => quote(word).replaceAll("%", "%%"));
  return login ? [`-oProxyCommand=ssh -W %h:%p ${login.join(" ")}`] : [];
}

/** The control socket of each shared connection, by its identity. */
const shared = new Map<string, string>();

/** An address does not tell machines apart: labs on two hypervisors may have the same range. */
function identity({ via, host, port = 22, hostKey, user, privateKey }: Connection): string {
  return JSON.stringify([via, host, port, hostKey, user, privateKey]);
}

/** Every SSH connection to a guest is made here, apart from the user's own config and agent. */
export async function ssh(
  connection: Connection,
  command: string[],
  { flags = [], ...options }: SshOptions = {},
): Promise<Result & { connected: boolean }> {
  // A command that streams gets a connection of its own: through a shared one, a break looks like a failed dial.
  const socket = options.onLine || flags.length ? undefined : shared.get(identity(connection));
  return withScratch(async (cwd) => {
    await writeFile(join(cwd, "key"), connection.privateKey, { mode: 0o600 });
    await writeFile(join(cwd, "known_hosts"), `node ${connection.hostKey}\n`);
    const target = ["-p", String(connection.port ?? 22), "-l", connection.user, "--", connection.host];
    const settings = ["-F", "/dev/null", ...SETTINGS.map((setting) => `-o${setting}`), ...proxyCommand(connection)];
    const args = [...settings, ...(socket ? ["-S", socket] : flags), ...target, ...command];
    const result = await tryRun("ssh", args, { ...options, cwd });
    const connected = existsSync(join(cwd, "connected")) || (socket !== undefined && result.status !== 255);
    return { ...result, connected };
  });
}

/** While the work runs, its short commands share one connection. When that is not there, each dials for itself. */
export async function withSharedConnection<T>(connection: Connection, work: () => Promise<T>): Promise<T> {
  const key = identity(connection);
  if (shared.has(key)) return work();
  return withScratch(async (folder) => {
    const socket = join(folder, "s");
    // A socket's path may have 107 bytes, and ssh adds 17 while it makes one.
    if (Buffer.byteLength(socket) > 90 || socket.includes("%")) return work();
    shared.set(key, socket);
    // The connection lasts while `cat` has input, and so ends with this process however that dies.
    const input = new PassThrough();
    const master = ssh(connection, ["cat"], { input, flags: ["-M", "-S", socket] }).catch(() => undefined);
    try {
      return await work();
    } finally {
      shared.delete(key);
      input.end();
      await Promise.race([master, setTimeout(2000, undefined, { ref: false })]);
    }
  });
}

export class UnreachableNode extends LabError {
  /** Whether a server answered, and ssh then failed on our key or on the host's. */
  readonly loginFailed: boolean;

  constructor(host: string, result: Result) {
    super(`${host} does not answer over SSH: ${endOfOutput(result)}\nSee whether it runs: ${labCommand("status")}`);
    this.loginFailed = /Permission denied|Host key/.test(result.stderr);
  }
}

/** Runs a command once the node answers. Options come from a function, since a stream serves one try only. */
export async function sshWhenUp(
  connection: Connection,
  command: string,
  options: () => SshOptions,
  limitSeconds = 90,
): Promise<Result> {
  for (const deadline = Date.now() + limitSeconds * 1000; ; await pause(1)) {
    const result = await ssh(connection, [command], options());
    if (result.connected) return result;
    if (Date.now() >= deadline) throw new UnreachableNode(connection.host, result);
  }
}

/** Runs a script as root and gives its output. `what` continues "Could not ...". */
export async function runScript(
  connection: Connection,
  what: string,
  script: string,
  options: SshOptions = {},
): Promise<string> {
  const result = await sshWhenUp(connection, ROOT_SHELL, () => ({ ...options, input: asInput(script) }));
  if (result.status === 0) return result.stdout;
  // The script may have printed a key before it failed.
  throw new LabError(`Could not ${what} on ${connection.host}:\n${redact(endOfOutput(result))}`);
}
