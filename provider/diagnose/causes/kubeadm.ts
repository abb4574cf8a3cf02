import type { RulesWithCommands } from "./rule";

export const kubeadm = ((lab) => ({
  "swap-enabled": {
    retry: false,
    meaning: "The kubelet refuses to run with swap on.",
    seen: "`running with swap on is not supported`",
    remedy: "Run `swapoff -a` and take swap out of /etc/fstab, or use a `sources.guestImage` without it.",
    signs: [["[error swap]"], ["ansible_swaptotal_mb == 0"]],
    proofs: [["running with swap on is not supported", /failed to run kubelet/]],
  },
  "cgroup-driver-mismatch": {
    retry: false,
    meaning: "The kubelet and the container runtime use different cgroup drivers.",
    seen: "`kubelet cgroup driver: … is different from docker cgroup driver`",
    remedy: "Set both to systemd, in the kubelet's config and in Docker's or containerd's, and restart them.",
    signs: [["expected cgroupspath to be of format"]],
    proofs: [["is different from docker cgroup driver"]],
  },
  "runtime-down": {
    retry: true,
    meaning: "Docker, containerd or CRI-O is not running, or does not answer.",
    seen: "`container runtime is not running`, `Cannot connect to the Docker daemon`",
    remedy:
      "Read `journalctl -u docker -u containerd` on the node. Look for a wrong option (openshift_docker_options in " +
      "`install.variables`), or for containerd's cri plugin being off.",
    kubeadmRemedy:
      "Read `journalctl -u docker -u containerd` on the node. Look for a wrong option, or for containerd's cri plugin " +
      "being off.",
    signs: [
      ["[error cri]|container runtime is not running|cannot connect to the docker daemon|[error service-docker]"],
      ["failed to start docker application|error starting daemon|unknown service runtime.v1"],
      ["job for docker.service failed|job for containerd.service failed|job for crio.service failed"],
    ],
    causedBy: ["disk-full", "out-of-memory"],
    passing: true,
  },
  "kubeadm-leftovers": {
    retry: false,
    meaning: "Files or processes of an earlier kubeadm run are in the way.",
    seen: "`[ERROR FileAvailable-…]`, `[ERROR Port-6443]`",
    remedy: `Run \`kubeadm reset\` on the node, or give it a fresh disk: \`${lab("rebuild NODE")}\`.`,
    signs: [["[error fileavailable-|[error diravailable-|[error port-"]],
  },
  "kernel-not-prepared": {
    retry: false,
    meaning: "The kernel does not forward or filter bridged packets.",
    seen: "`[ERROR FileContent--proc-sys-net-…]`",
    remedy: "Load br_netfilter, and set net.bridge.bridge-nf-call-iptables and net.ipv4.ip_forward to 1 with sysctl.",
    signs: [["[error filecontent--proc-sys-net"]],
  },
})) satisfies RulesWithCommands;
