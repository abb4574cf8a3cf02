/** The SSH connection to a remote hypervisor that carries API calls. It outlives the command that opened it. */
import { mkdir, rm } from "node:fs/promises";
import { LabError } from "../plan/errors";
import { loginArguments, type Tunnel } from "../plan/remote";
import { withLock } from "./lock";
import { homePath } from "./paths";
import { lastWords, type Result, tryRun } from "./run";

/** The control socket's name is relative, since a socket's path may have only 107 bytes. */
async function control({ via, port }: Tunnel, ...args: string[]): Promise<Result> {
  const cwd = homePath("tunnels");
  await mkdir(cwd, { recursive: true, mode: 0o700 });
  return tryRun("ssh", ["-S", String(port), ...args, ...loginArguments(via)], { cwd, limitSeconds: 60 });
}

/** Does nothing if it is open. */
export function openTunnel(tunnel: Tunnel): Promise<void> {
  const { via, port } = tunnel;
  return withLock(homePath("locks/tunnels", String(port)), async () => {
    if ((await control(tunnel, "-O", "check")).status === 0) return;
    await rm(homePath("tunnels", String(port)), { force: true });
    const settings = ["-oControlMaster=yes", "-oControlPersist=yes", "-oExitOnForwardFailure=yes"];
    const result = await control(tunnel, ...settings, "-f", "-N", "-D", `127.0.0.1:${port}`);
    if (result.status === 0) return;
    const advice = result.stderr.includes("in use")
      ? `End the program that listens on port ${port}: ss -ltnp shows it.`
      : "That host must let you in by key, and allow TCP forwarding.";
    throw new LabError(`Could not open the tunnel through ${via}: ${lastWords(result)}\n${advice}`);
  });
}

export async function closeTunnel(tunnel: Tunnel): Promise<void> {
  await control(tunnel, "-O", "exit");
}
