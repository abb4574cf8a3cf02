import type { Artefact, Build, Image } from "../../plan/artefact";
import type { Role } from "../../plan/schema";
import { readFolder, readText } from "../files";

export const VERSIONS = { kubernetes: "1.34.3", etcd: "3.4.16", coredns: "1.8.4", pause: "3.10.1" };

/** The images exist only in the cache and on the nodes. This name never resolves, so nothing else can answer. */
export const REPOSITORY = "okd-lab.invalid";

export const programs: Artefact = {
  kind: "conda",
  name: "Kubernetes programs",
  packages: [
    ...["server", "node", "client"].map((part) => `kubernetes-${part}=${VERSIONS.kubernetes}`),
    `etcd=${VERSIONS.etcd}`,
    `coredns=${VERSIONS.coredns}`,
  ],
};

const MIRROR_SCRIPT = readText(__dirname, "build/mirror.sh");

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
      CONDA: programs,
      OVERLAY: { kind: "files", name: "guest files", files: { ...readFolder(__dirname, "build/overlay"), ...files } },
    },
    file: "guest.qcow2",
  };
}

export const guestImage: Build = debianImage(
  ["containerd", "containernetworking-plugins", "conntrack", "ethtool", "socat", "nfs-kernel-server"],
  ["kubeadm", "kubelet", "kubectl"],
);

const archives: Build = {
  kind: "build",
  name: "container images",
  takes: "20 seconds",
  script: readText(__dirname, "build/container-images.sh"),
  variables: { MIRROR_SCRIPT },
  needs: { CONDA: programs },
};

function image(name: string, tag: string): Image {
  return { name: `${REPOSITORY}/${name}:${tag}`, from: { kind: "archive", build: archives, file: `${name}.tar` } };
}

const registry: Build = {
  kind: "build",
  name: "registry image",
  takes: "20 seconds",
  script: readText(__dirname, "build/registry-image.sh"),
  variables: { MIRROR_SCRIPT },
};

export const TOOLS: { busybox: Image; registry: Image } = {
  busybox: image("busybox", "stable"),
  registry: { name: `${REPOSITORY}/registry:2.8`, from: { kind: "archive", build: registry, file: "registry.tar" } },
};

const everywhere = [
  image("pause", VERSIONS.pause),
  TOOLS.busybox,
  image("kube-proxy", `v${VERSIONS.kubernetes}`),
  image("coredns", VERSIONS.coredns),
];

export const IMAGES: Record<Role, Image[]> = {
  worker: everywhere,
  master: [
    ...everywhere,
    image("etcd", VERSIONS.etcd),
    ...["apiserver", "controller-manager", "scheduler"].map((part) => image(`kube-${part}`, `v${VERSIONS.kubernetes}`)),
  ],
};

export const client: Build = {
  kind: "build",
  name: "kubectl client",
  takes: "a second",
  script: 'cp "$CONDA/bin/kubectl" "$OUT/"',
  needs: { CONDA: programs },
};

export const installer: Artefact = { kind: "files", name: "playbooks", files: readFolder(__dirname, "installer") };
