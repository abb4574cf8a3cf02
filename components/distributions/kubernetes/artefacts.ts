import type { Artefact, Build, Image } from "../../../common/artefact";
import type { Role } from "../../../common/node";
import { readFolder, readText } from "../files";
import { DEFAULT_VERSION, type Release, RELEASES } from "./releases";

/** The images exist only in the cache and on the nodes. This name never resolves, so nothing else can answer. */
export const REPOSITORY = "okd-lab.invalid";

export function programs({ versions }: Release): Artefact {
  return {
    kind: "conda",
    name: "Kubernetes programs",
    packages: [
      ...["server", "node", "client"].map((part) => `kubernetes-${part}=${versions.kubernetes}`),
      `etcd=${versions.etcd}`,
      `coredns=${versions.coredns}`,
    ],
  };
}

const MIRROR_SCRIPT = readText(__dirname, "build/mirror.sh");
const GRUB_FILE = "boot/grub/grub.cfg";

const SYSTEM_PACKAGES = `linux-image-cloud-amd64 grub-pc-bin systemd-sysv udev dbus kmod procps e2fsprogs fdisk
  cloud-init cloud-guest-utils ifupdown iproute2 openssh-server sudo curl ca-certificates openssl iptables ansible-core`;

/** A Debian guest with more packages, some of the conda-forge programs, and files of its own. */
export function debianImage(packages: string[], names: string[], files: Record<string, string> = {}): Build {
  return {
    kind: "build",
    name: "Debian guest image",
    takes: "2 minutes",
    script: readText(__dirname, "build/guest-image.sh"),
    variables: { PACKAGES: [...SYSTEM_PACKAGES.split(/\s+/), ...packages], PROGRAMS: names, MIRROR_SCRIPT },
    needs: {
      CONDA: programs(RELEASES[DEFAULT_VERSION]),
      OVERLAY: { kind: "files", name: "guest files", files: { ...readFolder(__dirname, "build/overlay"), ...files } },
    },
    file: "guest.qcow2",
  };
}

export function guestImage(release: Release): Build {
  const { runtimePackage, kernelArguments } = release;
  const grub = readText(__dirname, "build/overlay", GRUB_FILE);
  const build = debianImage(
    [runtimePackage, "containernetworking-plugins", "conntrack", "ethtool", "socat", "nfs-kernel-server"],
    ["kubeadm", "kubelet", "kubectl"],
    kernelArguments ? { [GRUB_FILE]: grub.replace(/^linux .*/m, `$& ${kernelArguments}`) } : {},
  );
  return { ...build, needs: { ...build.needs, CONDA: programs(release) } };
}

function imageBuild(name: string, script: string): Build {
  const variables = { MIRROR_SCRIPT };
  return { kind: "build", name, takes: "20 seconds", script: readText(__dirname, "build", script), variables };
}

function image(release: Release, name: string, tag: string): Image {
  const build = { ...imageBuild("container images", "container-images.sh"), needs: { CONDA: programs(release) } };
  return { name: `${REPOSITORY}/${name}:${tag}`, from: { kind: "archive", build, file: `${name}.tar` } };
}

export function tools(release: Release): { busybox: Image; registry: Image } {
  const build = imageBuild("registry image", "registry-image.sh");
  return {
    busybox: image(release, "busybox", "stable"),
    registry: { name: `${REPOSITORY}/registry:2.8`, from: { kind: "archive", build, file: "registry.tar" } },
  };
}

export function images(release: Release, role: Role): Image[] {
  const { kubernetes, etcd, coredns, pause } = release.versions;
  const part = (name: string): Image => image(release, `kube-${name}`, `v${kubernetes}`);
  const everywhere = [
    image(release, "pause", pause),
    tools(release).busybox,
    part("proxy"),
    image(release, "coredns", coredns),
  ];
  const controlPlane = [image(release, "etcd", etcd), ...["apiserver", "controller-manager", "scheduler"].map(part)];
  return role === "master" ? [...everywhere, ...controlPlane] : everywhere;
}

export function client(release: Release): Build {
  return {
    kind: "build",
    name: "kubectl client",
    takes: "a second",
    script: 'cp "$CONDA/bin/kubectl" "$OUT/"',
    needs: { CONDA: programs(release) },
  };
}

export const installer: Artefact = { kind: "files", name: "playbooks", files: readFolder(__dirname, "installer") };
