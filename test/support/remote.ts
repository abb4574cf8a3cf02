import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import { PACKAGE_ROOT } from "../../common/paths";
import { findProgram } from "../../provider/host/programs";
import { eventually } from "../../provider/host/wait";
import { keyPair } from "../../provider/resources/credentials";
import { scratchFolder } from "./project";

const SCRIPT = join(PACKAGE_ROOT, "provider/libvirt/private-daemon/hypervisor.sh");

/** A private libvirtd of the test's own, whose namespace has the bridge br0. */
export async function startHypervisor() {
  const folder = scratchFolder();
  await execa("bash", [SCRIPT, "start", folder]);
  const holder = readFileSync(join(folder, "holder.pid"), "utf8").trim();
  const enter = ["nsenter", "-t", holder, "-n", "-m"];
  const inside = async (script: string) => (await execa(enter[0], [...enter.slice(1), "sh", "-ec", script])).stdout;
  await inside("ip link add br0 type bridge; ip link set br0 up");
  const socket = join(folder, "run/libvirt-sock");
  const uri = `qemu+unix:///system?socket=${socket}`;
  const virsh = async (...args: string[]) => (await execa("virsh", ["-q", "-c", uri, ...args])).stdout.trim();
  return {
    ...{ folder, holder, enter, inside, socket, uri, virsh },
    async leftovers() {
      const lists = await Promise.all(["list", "net-list", "pool-list"].map((list) => virsh(list, "--all", "--name")));
      const files = await inside("[ ! -d /var/lib/libvirt/images ] || ls /var/lib/libvirt/images");
      return [...lists, files].join(" ").split(/\s+/).filter(Boolean);
    },
    stop: () => execa("bash", [SCRIPT, "stop", folder]),
  };
}

export type Hypervisor = Awaited<ReturnType<typeof startHypervisor>>;

/**
 * Puts a real sshd in front of it. The host's alias, port and key are known only to the SSH config in `home`, which
 * `bin/ssh` reads as a user's own: ssh itself finds that through the password file.
 */
export async function overSsh({ enter, inside, socket }: Hypervisor) {
  const home = scratchFolder();
  const write = (name: string, text: string, mode = 0o600) => writeFileSync(join(home, name), text, { mode });
  const [[key, publicKey], [hostPrivateKey, hostKey]] = [await keyPair(), await keyPair()];
  const address = /inet ([\d.]+)/.exec(await inside("ip -4 -o address show outside"))?.[1];
  mkdirSync(join(home, "bin"));
  write("key", key);
  write("authorized_keys", publicKey);
  write("host_key", hostPrivateKey);
  write("known_hosts", `[${address}]:2222 ${hostKey}\n`);
  write("passwd", `root:*:0:0::${home}:/bin/sh\nsshd:*:99:99::/run/sshd:/bin/false\n`, 0o644);
  write("shadow", "root:*:1::::::\n");
  write(
    "config",
    `Host far\nHostName ${address}\nPort 2222\nIdentityFile ${home}/key\nUserKnownHostsFile ${home}/known_hosts\n`,
  );
  write("bin/ssh", `#!/bin/sh\nexec ${findProgram("ssh")} -F ${home}/config "$@"\n`, 0o755);
  const settings = [
    `ListenAddress=${address}:2222`,
    `HostKey=${home}/host_key`,
    `AuthorizedKeysFile=${home}/authorized_keys`,
    "StrictModes=no",
    "PidFile=none",
  ];
  const start = `mount --bind ${home}/passwd /etc/passwd; mount --bind ${home}/shadow /etc/shadow; mkdir -p /run/sshd; exec "$@"`;
  const command = [findProgram("sshd") ?? "sshd", "-D", "-f", "/dev/null", ...settings.map((each) => `-o${each}`)];
  const sshd = execa(enter[0], [...enter.slice(1), "unshare", "-m", "sh", "-ec", start, "sh", ...command], {
    reject: false,
    stdio: "ignore",
  });
  await eventually(20, () => execa(join(home, "bin/ssh"), ["far", "true"]));
  return {
    uri: `qemu+ssh://root@far/system?socket=${socket}`,
    path: `${home}/bin:${process.env.PATH}`,
    stop: () => sshd.kill(),
  };
}

/** A cable between two hypervisors' bridges. */
export async function wire(a: Hypervisor, b: Hypervisor) {
  await a.inside(`ip link add wire type veth peer name wire netns ${b.holder}`);
  for (const end of [a, b]) await end.inside("ip link set wire master br0 up");
}
