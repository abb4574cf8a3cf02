import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import { withScratch } from "../../common/paths";
import { isOverSsh } from "../../common/remote";
import { endOfOutput, ProgramError, type Result, tryRun } from "../host/run";
import { pause } from "../host/wait";
import { accessAdvice, startAdvice, SYSTEM_URI } from "./system-daemon";

export function isLocal(uri: string): boolean {
  return uri.includes(":///");
}

async function connectionAdvice(uri: string): Promise<string> {
  if (isOverSsh(uri)) return "That host must be up, let you in over SSH by key, and have you in its libvirt group.";
  const forPrivate = `For a lab on the private libvirtd, first run: eval "$(${labCommand("env")})"`;
  if (uri !== SYSTEM_URI) return `Start that libvirt, or correct libvirtUri. ${forPrivate}`;
  // Only root can have a private libvirtd.
  return process.getuid?.() === 0 ? `${await accessAdvice()}\n${forPrivate}` : accessAdvice();
}

/**
 * Runs virsh in English, since its output is read. The daemon's own part of an error is in the hypervisor's language
 * all the same, so no code may decide by those words.
 */
export async function virsh(uri: string, ...args: string[]): Promise<string> {
  // Listings answer at once, and each of our commands starts with one. Without a limit, a silent host takes minutes.
  const limitSeconds = !isLocal(uri) && /^(uri|list|net-list|pool-list)$/.test(args[0] ?? "") ? 30 : 0;
  const allArgs = ["--quiet", "--connect", uri, ...args];
  const attempt = (): Promise<Result> => tryRun("virsh", allArgs, { env: { LC_ALL: "C" }, limitSeconds });
  let result = await attempt();
  // sshd drops logins when over ten are under way. Nothing has run by then.
  for (let tries = 0; tries < 5 && /failed to connect[^]*exchange_identification/.test(result.stderr); tries++) {
    await pause(0.5 + Math.random());
    result = await attempt();
  }
  if (result.status === 0) return result.stdout.trim();
  const said = endOfOutput(result).replace(/^error: /gm, "");
  if (result.timedOut || said.includes("failed to connect to the hypervisor")) {
    const message = `Cannot reach libvirt at ${uri}: ${said.split("\n").at(-1)}\n${await connectionAdvice(uri)}`;
    throw new LabError(message);
  }
  // With modular daemons, networks and pools each have their own, which the error names by its socket.
  const partlyStarted = uri === SYSTEM_URI && /\bvirt(network|storage)d-sock\b/.test(said);
  const advice = partlyStarted ? `\n${startAdvice()}` : "";
  throw new ProgramError("virsh", allArgs, result, `virsh ${args[0]}: ${said}${advice}`);
}

/** The objects of the kind that a command's flags name, and the name that it asks for. */
async function listedFor(uri: string, args: string[]): Promise<{ all: string[]; name: string }> {
  const given = (flag: string): string => args[args.indexOf(flag) + 1] ?? "";
  if (args.includes("--vol")) return { all: await volumeNames({ uri, pool: given("--pool") }), name: given("--vol") };
  if (args.includes("--pool")) return { all: await listNames(uri, "pool-list", "--all"), name: given("--pool") };
  if (args.includes("--network")) return { all: await listNames(uri, "net-list", "--all"), name: given("--network") };
  return { all: await listNames(uri, "list", "--all"), name: given("--domain") };
}

/**
 * Like `virsh`, but an object that does not exist gives undefined. Only a listing without it proves that, since virsh
 * says "failed to get" for a broken connection too.
 */
export async function lookUp(uri: string, ...args: string[]): Promise<string | undefined> {
  try {
    return await virsh(uri, ...args);
  } catch (error) {
    if (!(error instanceof LabError)) throw error;
    const { all, name } = await listedFor(uri, args);
    // It may have been made between the two calls.
    return all.includes(name) ? virsh(uri, ...args) : undefined;
  }
}

/** Such as 11.3. */
export async function daemonVersion(uri: string): Promise<{ major: number; minor: number }> {
  const [, major, minor] = /daemon: (\d+)\.(\d+)/.exec(await virsh(uri, "version", "--daemon")) ?? [];
  return { major: Number(major), minor: Number(minor) };
}

export async function volumeNames({ uri, pool }: { uri: string; pool: string }): Promise<string[]> {
  const rows = (await virsh(uri, "vol-list", "--pool", pool)).split("\n");
  return rows.map((row) => row.trim().split(/\s+/)[0] ?? "").filter(Boolean);
}

/** Runs a command whose last argument is a file of XML. */
export function define(uri: string, command: string, xml: string, ...args: string[]): Promise<void> {
  return withScratch(async (folder) => {
    await writeFile(join(folder, "object.xml"), xml);
    await virsh(uri, command, ...args, join(folder, "object.xml"));
  });
}

/** Names of the objects that a list command gives. */
export async function listNames(uri: string, ...args: string[]): Promise<string[]> {
  const lines = (await virsh(uri, ...args, "--name")).split("\n");
  return lines.map((line) => line.trim()).filter(Boolean);
}

export function notOurs(kind: string, name: string, uri: string): LabError {
  return new LabError(
    `A ${kind} called ${name} exists on ${uri}, and this stack did not make it. It was left alone.\n` +
      `Use another stack name, or remove it if nobody needs it. A lab whose state was lost shows in: ${labCommand("list")}`,
  );
}
