import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import type { Connection } from "../../common/node";
import { findProgram } from "../../provider/host/programs";
import { waitFor } from "../../provider/host/wait";
import { keyPair } from "../../provider/resources/credentials";
import { ssh } from "../../provider/ssh";
import { scratchFolder } from "./project";

// The guest's accounts, /var/lib and /var/log are its own, so that nothing it does lasts.
const START = `
  mount --bind passwd /etc/passwd; mount --bind shadow /etc/shadow
  mount --bind lib /var/lib; mount --bind log /var/log
  mkdir -p /run/sshd /run/cloud-init; touch /run/cloud-init/result.json
  exec "$0" -D -E "$PWD/sshd.log" -f "$PWD/config"`;

/** A real sshd that stands in for a booted guest. It reads its keys anew for each connection.
 * `far` is a command that enters another network namespace, where this one cannot ask whether it is up. */
export async function startGuest(port: number, far: string[] = []) {
  const folder = scratchFolder();
  const write = (name: string, text: string, mode = 0o600) => writeFileSync(join(folder, name), text, { mode });
  const [[privateKey, publicKey], [hostPrivateKey, hostKey]] = [await keyPair(), await keyPair()];
  for (const name of ["home", "bin", "lib", "log"]) mkdirSync(join(folder, name));
  write("host_key", hostPrivateKey);
  write("authorized_keys", publicKey);
  const accounts = ["root", "centos"].map((user) => `${user}:*:0:0::${folder}/home:/bin/bash\n`);
  write("passwd", `${accounts.join("")}sshd:*:99:99::/run/sshd:/bin/false\n`, 0o644);
  write("shadow", "root:*:1::::::\n");
  write("bin/sudo", '#!/bin/sh\n[ "$1" = -H ] && shift\nexec "$@"\n', 0o755);
  const settings = {
    Port: port,
    AddressFamily: "inet",
    HostKey: `${folder}/host_key`,
    AuthorizedKeysFile: `${folder}/authorized_keys`,
    SetEnv: `PATH=${folder}/bin:/usr/bin:/bin`,
    StrictModes: "no",
    PidFile: "none",
  };
  write(
    "config",
    Object.entries(settings).reduce((text, pair) => `${text}${pair.join(" ")}\n`, ""),
  );

  const sshd = execa("env", [...far, "unshare", "-m", "bash", "-euc", START, findProgram("sshd") ?? "sshd"], {
    cwd: folder,
    reject: false,
  });
  const connection: Connection = { host: "127.0.0.1", port, user: "centos", privateKey, hostKey };
  if (!far.length && !(await waitFor(20, async () => (await ssh(connection, ["true"])).connected, 0.1))) {
    sshd.kill();
    throw new Error(`sshd did not start: ${(await sshd).stderr}`);
  }
  return {
    folder,
    connection,
    write,
    /** Ends every open connection, as a broken network would. */
    dropConnections: () => execa("pkill", ["-f", "^sshd(-session)?: centos"], { reject: false }),
    stop: async () => void (sshd.kill(), await sshd),
  };
}

export type Guest = Awaited<ReturnType<typeof startGuest>>;
