/** What the gate takes as known about CentOS 7's packages. */

/**
 * In the cloud image: `@core`, the packages that its kickstart adds, and what those require.
 * https://github.com/CentOS/sig-cloud-instance-build/blob/master/cloudimg/CentOS-7-x86_64-hvm.ks
 */
export const STOCK = new Set(
  `bash ca-certificates chrony coreutils curl findutils gawk glibc-common grep gzip hostname iproute libselinux-utils
  nfs-utils openssh-clients policycoreutils procps-ng PyYAML rpm sed systemd tar which yum yum-utils`.split(/\s+/),
);

/** The programs and Python libraries that the installer may use, by package. Any other fails the gate until it is here. */
const CONTENTS: Record<string, string> = {
  ansible: "ansible-playbook",
  bash: "bash sh",
  "ca-certificates": "update-ca-trust",
  coreutils: "base64 basename cat chmod cp cut date dirname env head ln ls mkdir mktemp mv rm seq sleep sort touch tr",
  curl: "curl",
  "device-mapper-multipath": "mpathconf",
  docker: "docker",
  findutils: "find xargs",
  gawk: "awk",
  "glibc-common": "getent",
  grep: "egrep grep",
  gzip: "gzip",
  hostname: "hostname",
  "httpd-tools": "htpasswd",
  iproute: "ip",
  "java-1.8.0-openjdk-headless": "keytool",
  "libselinux-utils": "getsebool",
  NetworkManager: "nmcli",
  "openssh-clients": "ssh",
  openssl: "openssl",
  "origin-clients": "oc",
  patch: "patch",
  policycoreutils: "restorecon setsebool",
  pyOpenSSL: "OpenSSL",
  "python-passlib": "passlib",
  PyYAML: "yaml",
  rpm: "rpm",
  sed: "sed",
  systemd: "journalctl systemctl timedatectl",
  tar: "tar",
  which: "which",
  yum: "yum",
  "yum-utils": "repoquery",
};

export function packageWith(programOrLibrary: string) {
  return Object.keys(CONTENTS).find((name) => CONTENTS[name].split(" ").includes(programOrLibrary));
}

/** Names that are no package's own, and the package that provides each. */
const PROVIDED: Record<string, string> = { "python-dbus": "dbus-python" };

/** The package that yum takes for a name such as `origin-node-3.11*`. */
export function packageNamed(asked: string) {
  const name = asked.replace(/-\d[\d.]*\*+$/, "");
  return PROVIDED[name] ?? name;
}
