/**
 * What differs between the Linux distributions that a user's host can run. Each entry follows that distribution's own
 * packaging: docs/start/host.md says which source was checked.
 */
import { existsSync, readFileSync } from "node:fs";
import { parseEnv } from "node:util";

/** One way to run libvirt: the program that shows it is installed, and the systemd units to enable. */
export interface Daemon {
  program: string;
  units: string[];
}

export interface System {
  name: string;
  /** The command that installs packages, without their names. */
  install: string[];
  /** The packages that a program needs. A program that is not listed is in the package of its own name. */
  packages: Record<string, string[]>;
  /** Programs that this distribution does not package. */
  unpackaged: string[];
  /** Other names or paths under which a program is installed, with the same arguments. */
  otherNames: Record<string, string[]>;
  /** The distribution's default comes first. */
  daemons: [Daemon, ...Daemon[]];
  /** The file with all the CAs that the system trusts. */
  caBundle: string;
}

const MONOLITHIC: Daemon = { program: "libvirtd", units: ["libvirtd"] };
const MODULAR: Daemon = { program: "virtqemud", units: ["virtqemud", "virtnetworkd.socket", "virtstoraged.socket"] };

const DEBIAN: System = {
  name: "Debian",
  install: ["apt-get", "install", "-y", "--no-install-recommends"],
  packages: {
    certutil: ["libnss3-tools"],
    dnsmasq: ["dnsmasq-base"],
    flock: ["util-linux"],
    htpasswd: ["apache2-utils"],
    ip: ["iproute2"],
    libvirtd: ["libvirt-daemon-system"],
    mke2fs: ["e2fsprogs"],
    "mkfs.xfs": ["xfsprogs"],
    mmdebstrap: ["mmdebstrap", "debian-archive-keyring"],
    nc: ["netcat-openbsd"],
    newuidmap: ["uidmap"],
    pgrep: ["procps"],
    "qemu-img": ["qemu-utils"],
    "qemu-system-x86_64": ["qemu-system-x86"],
    sfdisk: ["fdisk"],
    ssh: ["openssh-client"],
    "ssh-keygen": ["openssh-client"],
    sshd: ["openssh-server"],
    tinyproxy: ["tinyproxy-bin"],
    virsh: ["libvirt-clients"],
  },
  unpackaged: [],
  otherNames: { genisoimage: ["xorrisofs"] },
  daemons: [MONOLITHIC],
  caBundle: "/etc/ssl/certs/ca-certificates.crt",
};

const FEDORA: System = {
  name: "Fedora",
  install: ["dnf", "install", "-y"],
  packages: {
    certutil: ["nss-tools"],
    "docker-registry": ["docker-distribution"],
    flock: ["util-linux"],
    genisoimage: ["xorriso"],
    htpasswd: ["httpd-tools"],
    ip: ["iproute"],
    iptables: ["iptables-nft"],
    libvirtd: ["libvirt"],
    mke2fs: ["e2fsprogs"],
    "mkfs.xfs": ["xfsprogs"],
    nc: ["nmap-ncat"],
    newuidmap: ["shadow-utils"],
    pgrep: ["procps-ng"],
    "qemu-system-x86_64": ["qemu-kvm"],
    sfdisk: ["util-linux"],
    shellcheck: ["ShellCheck"],
    ssh: ["openssh-clients"],
    "ssh-keygen": ["openssh"],
    sshd: ["openssh-server"],
    virsh: ["libvirt-client"],
    virtqemud: ["libvirt"],
  },
  unpackaged: ["mmdebstrap"],
  otherNames: { genisoimage: ["xorrisofs"], "docker-registry": ["registry"] },
  daemons: [MODULAR, MONOLITHIC],
  caBundle: "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
};

const ENTERPRISE_LINUX: System = {
  ...FEDORA,
  name: "Enterprise Linux",
  unpackaged: ["mmdebstrap", "fakeroot", "docker-registry", "shellcheck", "tinyproxy"],
  otherNames: { genisoimage: ["xorrisofs"], "qemu-system-x86_64": ["/usr/libexec/qemu-kvm"] },
};

/** By the names that os-release has in ID and ID_LIKE. */
export const SYSTEMS = new Map<string, System>([
  ["debian", DEBIAN],
  ["ubuntu", { ...DEBIAN, name: "Ubuntu" }],
  ["fedora", FEDORA],
  ["rhel", ENTERPRISE_LINUX],
]);

/** Undefined for a distribution that is neither in the table nor derived from one that is. */
export function systemIn(osRelease: string): System | undefined {
  const { ID = "", ID_LIKE = "" } = parseEnv(osRelease) as Record<string, string | undefined>;
  const known = [ID, ...ID_LIKE.split(" ")].find((id) => SYSTEMS.has(id));
  return SYSTEMS.get(known ?? "");
}

export const OS_RELEASE: string = existsSync("/etc/os-release") ? readFileSync("/etc/os-release", "utf8") : "";

export const HOST_SYSTEM: System | undefined = systemIn(OS_RELEASE);
