import { NO_ANSWER } from "../patterns";
import { ifSeen, inLab, okd } from "../remedy";
import { KUBELET_CAUSES } from "./cluster";
import { NO_CONNECTION, not, type Rules } from "./rule";

export const nodes = {
  "swap-enabled": {
    retry: false,
    meaning: "The kubelet refuses to run with swap on.",
    seen: "`running with swap on is not supported`",
    remedy: ["Run `swapoff -a`, and take swap out of /etc/fstab.", inLab("Use a `sources.guestImage` without it.")],
    signs: [["[error swap]"], ["running with swap on is not supported", not(/warning/)], ["ansible_swaptotal_mb == 0"]],
    proofs: [["running with swap on is not supported", /failed to run kubelet/]],
  },
  "cgroup-driver-mismatch": {
    retry: false,
    meaning: "The kubelet and the container runtime use different cgroup drivers.",
    seen: "`kubelet cgroup driver: … is different from docker cgroup driver`",
    remedy: ["Set both to systemd, in the kubelet's config and in Docker's or containerd's, and restart them."],
    signs: [["expected cgroupspath to be of format"]],
    proofs: [["is different from docker cgroup driver"]],
  },
  "runtime-down": {
    retry: true,
    meaning: "Docker, containerd or CRI-O is not running, or does not answer.",
    seen: "`container runtime is not running`, `Cannot connect to the Docker daemon`",
    remedy: [
      ifSeen(
        /unimplemented|unknown service runtime/,
        "If it answers but serves no CRI, take cri out of `disabled_plugins` in /etc/containerd/config.toml, and restart containerd. The runtime's version must also fit the kubelet's: from 1.26 on, that takes containerd 1.6.",
      ),
      "Check that the runtime is installed and started. Its journal, such as `journalctl -u docker -u containerd -u crio`, says why it is not.",
      okd("A wrong option in openshift_docker_options stops Docker."),
    ],
    signs: [
      ["[error cri]|container runtime is not running|cannot connect to the docker daemon|[error service-docker]"],
      ["failed to start docker application|error starting daemon|unknown service runtime."],
      ["found multiple cri endpoints|found multiple cri sockets|[error isdockersystemdcheck]"],
      ["job for docker.service failed|job for containerd.service failed|job for crio.service failed"],
    ],
    lastsIf: /unimplemented|unknown service runtime|error starting daemon|not found|multiple cri/,
    causedBy: ["disk-full", "out-of-memory"],
    showsWhenHealthy: true,
  },
  "kubeadm-leftovers": {
    retry: false,
    meaning: "Files or processes of an earlier kubeadm run are in the way.",
    seen: "`[ERROR FileAvailable-…]`, `[ERROR Port-6443]`",
    remedy: [
      ifSeen(
        /\[error port-/,
        "See with `ss -ltnp` what holds the port: it may be another program, such as MicroK8s or k3s.",
      ),
      "Check whether this node is in a cluster already, and so needs no init or join. If what is there may go, run `kubeadm reset`, which on a master loses the cluster and all its objects.",
      inLab("`lab rebuild NODE` gives a fresh disk, and loses all that is on the old one."),
    ],
    signs: [["[error fileavailable-|[error diravailable-|[error port-"]],
  },
  "kernel-not-prepared": {
    retry: false,
    meaning: "The kernel lacks a setting, a feature or the version that Kubernetes needs.",
    seen: "`[ERROR FileContent--proc-sys-net-…]`, `[ERROR SystemVerification]`",
    remedy: [
      ifSeen(
        /\/proc\/sys\/net/,
        "For /proc/sys/net, load br_netfilter, and set the value that is named to 1 with sysctl and in /etc/sysctl.d.",
      ),
      ifSeen(/cgroups/, "For a missing cgroup, switch it on in the kernel's command line and reboot."),
      ifSeen(
        /kernel (config|release|version)/,
        "For its version or config, boot a supported kernel whose modules are installed.",
      ),
      ifSeen(/docker/, "For a complaint about Docker, start it, in a version that this Kubernetes supports."),
      "Then run again.",
    ],
    signs: [
      ["[error filecontent--proc-sys-net|[error systemverification]"],
      ["/proc/sys/net/", /contents are not set to 1|bridge-nf-call-ip6?tables(: no such file| does not exist)/],
      ["failed to parse kernel config|missing required cgroups|unsupported kernel release"],
      ["installed kernel version does not meet"],
    ],
  },
  "version-unsupported": {
    retry: false,
    meaning: "The versions of Kubernetes, of its parts or of what is installed on it do not go together.",
    seen: "`[ERROR KubeletVersion]`, `The current k8s version is not supported`",
    remedy: [
      "Install versions that fit each other. The message names the one that does not.",
      ifSeen(
        /kubelet|kubeadm|kubernetesversion/,
        "kubeadm, the kubelet and the control plane should have the same minor version.",
      ),
      ifSeen(
        /k8s version is not|nonsupport/,
        "KubeSphere 2.1 needs a Kubernetes older than 1.18, and each later release names its own range.",
      ),
    ],
    // KubeSphere compares an empty version if the API has not answered.
    passesIf: /version comparison: /,
    signs: [
      ["version comparison: ", /kubernetes_version/],
      [
        "[error kubeletversion]|[error kubernetesversion]|[error externaletcdversion]",
        not(new RegExp(`${NO_CONNECTION}|file not found`)),
      ],
      ["this version of kubeadm only supports|current k8s version is not supported|uses an old api spec"],
      ["uses a deprecated api spec", /please use kubeadm/],
    ],
  },
  "join-token-invalid": {
    retry: false,
    meaning: "The token or the CA's hash in the join command is wrong, or the token has run out, which takes a day.",
    seen: "`there is no JWS signed token`, `could not find a JWS signature`",
    remedy: [
      "On a master, run `kubeadm token create --print-join-command`, and join with the command that it prints.",
      inLab("A lab makes a new token for each attempt, so run `lab up` again."),
    ],
    signs: [
      ["no jws signed token|could not find a jws signature|is invalid for this cluster or it has expired"],
      ["none of the public keys|cluster-info configmap is invalid|failed to verify jws signature"],
    ],
    // These are a lab's own words. Its token is new in each attempt, and a slow master has only not signed it yet.
    passesIf: /kubeadm join failed\. all its output/,
  },
  "service-failed": {
    retry: false,
    meaning: "A service ends as soon as it is started.",
    seen: "`Job for ….service failed`, `Node start failed.`, `failed to run Kubelet`",
    remedy: [
      "Read the service's last lines with `journalctl -u SERVICE` on that machine, and correct what they name. `lab diagnose` can read that journal together with this log.",
      okd(
        ifSeen(/node/, "The node's service is origin-node, or atomic-openshift-node on OpenShift Container Platform."),
      ),
    ],
    signs: [
      ["node start failed|failed because the control process exited|failed because a timeout was exceeded"],
      ["unable to start service|unable to restart service", not(/networkmanager/)],
      // Every kubelet ends like this until kubeadm has written its files.
      ["failed to run kubelet", not(/config\.yaml|bootstrap-kubelet\.conf/)],
      ["kubelet.service failed|origin-node.service failed|activating (auto-restart)"],
    ],
    passesIf: NO_ANSWER,
    causedBy: [...KUBELET_CAUSES, "swap-enabled", "cgroup-driver-mismatch", "etcd-address-mismatch", "runtime-down"],
    showsWhenHealthy: true,
  },
} satisfies Rules;
