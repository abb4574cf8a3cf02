/**
 * An error of each of kubeadm's preflight checks, by the check's type, with the cause that it should get. None passes
 * by itself, unless it says so. The checks without an error only ever warn.
 */
export const KUBEADM_ERRORS: Record<string, [line: string, cause: string, retry?: true][]> = {
  ContainerRuntimeCheck: [
    ["[ERROR CRI]: container runtime is not running: output: connect: connection refused", "runtime-down", true],
    ["[ERROR CRI]: container runtime is not running: rpc error: code = Unimplemented", "runtime-down"],
  ],
  DirAvailableCheck: [["[ERROR DirAvailable--var-lib-etcd]: /var/lib/etcd is not empty", "kubeadm-leftovers"]],
  ExternalEtcdVersionCheck: [
    [
      "[ERROR ExternalEtcdVersion]: this version of kubeadm only supports external etcd version >= 3.2.18",
      "version-unsupported",
    ],
    ["[ERROR ExternalEtcdVersion]: Get https://192.0.2.4:2379/version: connect: connection refused", "unknown", true],
  ],
  FileAvailableCheck: [
    [
      "[ERROR FileAvailable--etc-kubernetes-kubelet.conf]: /etc/kubernetes/kubelet.conf already exists",
      "kubeadm-leftovers",
    ],
  ],
  FileContentCheck: [
    [
      "[ERROR FileContent--proc-sys-net-ipv4-ip_forward]: /proc/sys/net/ipv4/ip_forward contents are not set to 1",
      "kernel-not-prepared",
    ],
  ],
  FileExistingCheck: [["[ERROR ExternalEtcdClientCertificates]: /etc/etcd/ca.pem doesn't exist", "file-missing"]],
  FirewalldCheck: [],
  HTTPProxyCIDRCheck: [['[ERROR HTTPProxyCIDR]: error parsing CIDR "10.1": invalid CIDR address: 10.1', "unknown"]],
  HTTPProxyCheck: [["[ERROR HTTPProxy]: invalid proxy address", "unknown"]],
  HostnameCheck: [
    [
      '[ERROR Hostname]: hostname "My_Node" a DNS-1123 subdomain must consist of lower case letters',
      "hostname-mismatch",
    ],
  ],
  ImagePullCheck: [
    ["[ERROR ImagePull]: failed to pull image r.example.test/pause:9: output: manifest unknown", "image-not-found"],
    [
      "[ERROR ImagePull]: failed to pull image r.example.test/pause:3: Get https://r.example.test/v2/: no route to host",
      "registry-unreachable",
    ],
    [
      "[ERROR ImagePull]: failed to pull image r.example.test/pause:3: net/http: TLS handshake timeout",
      "registry-unreachable",
      true,
    ],
  ],
  InPathCheck: [["[ERROR FileExisting-conntrack]: conntrack not found in system path", "program-missing"]],
  IsDockerSystemdCheck: [
    ["[ERROR IsDockerSystemdCheck]: cannot execute 'docker info': exit status 1", "runtime-down", true],
  ],
  IsPrivilegedUserCheck: [["[ERROR IsPrivilegedUser]: user is not running as root", "permission-denied"]],
  KubeletVersionCheck: [
    ["[ERROR KubeletVersion]: the kubelet version is higher than the control plane version", "version-unsupported"],
    ["[ERROR KubeletVersion]: couldn't get kubelet version: executable file not found in $PATH", "program-missing"],
  ],
  KubernetesVersionCheck: [
    ['[ERROR KubernetesVersion]: couldn\'t parse Kubernetes version "x"', "version-unsupported"],
  ],
  MemCheck: [["[ERROR Mem]: the system RAM (990 MB) is less than the minimum 1700 MB", "health-check-failed"]],
  NumCPUCheck: [["[ERROR NumCPU]: the number of available CPUs 1 is less than the required 2", "health-check-failed"]],
  PortOpenCheck: [["[ERROR Port-10250]: Port 10250 is in use", "kubeadm-leftovers"]],
  ServiceCheck: [
    [
      "[ERROR Service-Docker]: docker service is not active, please run 'systemctl start docker.service'",
      "runtime-down",
      true,
    ],
  ],
  SwapCheck: [["[ERROR Swap]: running with swap on is not supported. Please disable swap", "swap-enabled"]],
  SystemVerificationCheck: [["[ERROR SystemVerification]: missing required cgroups: memory", "kernel-not-prepared"]],
};
