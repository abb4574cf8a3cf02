/** The two disks of the host tier, built as the sandbox's is. */
import assert from "node:assert/strict";
import { readFolder, readText } from "../../components/distributions/files";
import { debianImage } from "../../components/distributions/kubernetes/artefacts";
import { PROGRAMS } from "../../components/distributions/requirements";
import { packagesFor } from "../../provider/host/programs";
import { type System, SYSTEMS } from "../../provider/host/systems";

const OVERLAY = "../../components/distributions/kubernetes/build/overlay";

const BOOTING = `grub-pc-bin systemd-sysv udev dbus kmod procps e2fsprogs fdisk cloud-guest-utils ifupdown
  iproute2 openssh-server sudo`.split(/\s+/);

const WORKSTATION = `linux-image-amd64 apparmor firewalld libpam-systemd locales libc-l10n libvirt-l10n nodejs git acl
  bind9-host docker.io ufw nftables selinux-basics selinux-policy-default`.split(/\s+/);

/** Exactly the packages that `lab` tells a Debian user to install, so the tier proves that advice. */
const ADVISED = packagesFor(
  [...PROGRAMS, "libvirtd", "qemu-system-x86_64", "dnsmasq"],
  SYSTEMS.get("debian") as System,
);

function image(name: string, packages: string[], changes: [string, string][], files: Record<string, string> = {}) {
  // The script wants at least one program from conda-forge.
  const build = debianImage([], ["coredns"], files);
  // Its text names the sandbox's image in users' caches and bundles, so it has no settings for this tier.
  let { script } = build;
  for (const [from, to] of changes) {
    assert.ok(script.includes(from), `The guest image's script no longer has: ${from}`);
    script = script.replace(from, to);
  }
  return { ...build, name, script, variables: { ...build.variables, PACKAGES: packages } };
}

export const stockHost = image(
  "Debian 13 host image",
  [...BOOTING, ...WORKSTATION, ...ADVISED],
  [
    ["bookworm", "trixie"],
    ["--dpkgopt='path-exclude=/usr/share/locale/*'", ""],
  ],
  {
    "usr/local/sbin/finish-image":
      readText(__dirname, OVERLAY, "usr/local/sbin/finish-image") + readText(__dirname, "finish-workstation.sh"),
    ...readFolder(__dirname, "workstation"),
    // The security modules report what they deny through the audit system. For cpusets the kernel patches its
    // page allocator at each start and stop of a guest, and an emulator with two processors can panic it then:
    // https://bugzilla.redhat.com/show_bug.cgi?id=2216496
    "boot/grub/grub.cfg": readText(__dirname, OVERLAY, "boot/grub/grub.cfg").replace(
      "audit=0",
      "cgroup_disable=cpuset",
    ),
  },
);

/** A real kernel, SSH server, bash and curl, and little else. */
export const tinyGuest = image(
  "tiny guest image",
  ["linux-image-cloud-amd64", "grub-pc-bin", "busybox-static", "dropbear-bin", "mount", "curl"],
  [],
  readFolder(__dirname, "guest"),
);
