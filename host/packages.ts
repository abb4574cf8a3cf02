import which from "which";

/** The package that holds each program, as [apt, dnf]. Any other has the program's own name. */
const PACKAGES: Record<string, [string, string]> = {
  dnsmasq: ["dnsmasq-base", "dnsmasq"],
  "docker-registry": ["docker-registry", "docker-distribution"],
  flock: ["util-linux", "util-linux"],
  htpasswd: ["apache2-utils", "httpd-tools"],
  ip: ["iproute2", "iproute"],
  iptables: ["iptables", "iptables-nft"],
  libvirtd: ["libvirt-daemon-system", "libvirt"],
  mke2fs: ["e2fsprogs", "e2fsprogs"],
  mmdebstrap: ["mmdebstrap debian-archive-keyring uidmap", "mmdebstrap debian-keyring"],
  nc: ["netcat-openbsd", "nmap-ncat"],
  pgrep: ["procps", "procps-ng"],
  "qemu-img": ["qemu-utils", "qemu-img"],
  "qemu-system-x86_64": ["qemu-system-x86", "qemu-kvm"],
  sfdisk: ["fdisk", "util-linux"],
  shellcheck: ["shellcheck", "ShellCheck"],
  ssh: ["openssh-client", "openssh-clients"],
  "ssh-keygen": ["openssh-client", "openssh"],
  sshd: ["openssh-server", "openssh-server"],
  tinyproxy: ["tinyproxy-bin", "tinyproxy"],
  virsh: ["libvirt-clients", "libvirt-client"],
};

export type Manager = "apt-get" | "dnf";

export function packageManager(): Manager {
  // dnf first: a Fedora host has apt as well once mmdebstrap is installed.
  return which.sync("dnf", { nothrow: true }) ? "dnf" : "apt-get";
}

export function installArguments(programs: string[], manager: Manager): string[] {
  const packages = programs.flatMap((program) =>
    (PACKAGES[program]?.[manager === "dnf" ? 1 : 0] ?? program).split(" "),
  );
  return ["install", "-y", ...(manager === "dnf" ? [] : ["--no-install-recommends"]), ...new Set(packages)];
}

export function installAdvice(programs: string[], manager: Manager = packageManager()): string {
  return `Run:\n  sudo ${manager} ${installArguments(programs, manager).join(" ")}`;
}
