import { ifSeen, inLab, kubeadm, okd } from "../remedy";
import { PULL_CAUSES } from "./registries";
import { type CauseId, FAILED_TASK, not, type Rules } from "./rule";

/** What can keep any pod from starting. */
const NODE_CAUSES: CauseId[] = [...PULL_CAUSES, "out-of-memory", "networkmanager-not-managing"];
export const KUBELET_CAUSES: CauseId[] = [...NODE_CAUSES, "hostname-mismatch", "selinux-disabled"];

const NAMESPACES = {
  "kube-service-catalog": /catalog/,
  "openshift-monitoring": /cluster.monitoring|servicemonitor/,
  "openshift-web-console": /web.?console/,
  "kubesphere-system": /kubesphere|minio|above methods/,
};

export const cluster = {
  "etcd-address-mismatch": {
    retry: false,
    meaning:
      "The API server dials etcd at an address where it does not listen, often since the master's name leads to loopback.",
    seen: "`dial tcp 127.0.1.1:2379: connection refused` in the API's log",
    remedy: [
      "Map the master's name to its real address in /etc/hosts, never to 127.0.0.1, 127.0.1.1 or ::1, and run again.",
      okd("With several interfaces, set etcd_ip to the address that the name has."),
      kubeadm(
        "In /etc/kubernetes/manifests, the API server's `--etcd-servers` must be among etcd's `--listen-client-urls`.",
      ),
    ],
    signs: [
      ["certificate is valid for", /:2379\b/, /, not \d+\.\d+\./],
      // The API server dials etcd by the same name that the node dials the API by.
      [":8443: ", /https:\/\/(?!localhost)[a-z][\w.-]*:8443\/.* dial tcp (127\.[\d.]+|\[::1\]):8443: /],
    ],
    proofs: [
      // kubeadm's API server does use 127.0.0.1, and is refused there until etcd is up. start_api.go is OKD's.
      [":2379", /dial tcp 127\.(?!0\.0\.1:)[\d.]+:2379: .*refused/],
      [":2379", /start_api\.go.*dial tcp (127\.0\.0\.1|\[::1\]):2379: .*refused/],
    ],
    mismatch: {
      wanted: [[":2379", /dial tcp (?!127\.)([\d.]+):2379: .{0,20}refused/]],
      found: [
        [
          ":2379",
          /(?:listening for client requests on|serving client requests on|^(?:tcp.*)?listen .*?) ([\d.]+):2379/,
        ],
        [":2379", /listen.client.urls\W+(?:https?:\/\/127\S+,)?https?:\/\/([\d.]+):2379/],
        [":2379", /^tcp .*? ([\d.]+):2379 .*listen/],
      ],
      // An address in the same /24 is more likely another member than another interface.
      differs: (wanted, found) =>
        found.length > 0 && !found.some((own) => own === "0.0.0.0" || own.startsWith(wanted.replace(/\d+$/, ""))),
    },
  },
  "control-plane-not-ready": {
    retry: true,
    meaning: "etcd, the API or the controllers were not ready in time, and the logs show no reason.",
    seen: "`Control plane pods didn't come up`, `The connection to the server …:8443 was refused`",
    remedy: [
      "Run again, a few times at most: a slow master often gets there.",
      ifSeen(
        /cluster-info|identity of the api/,
        "For a node that joins, check that the address is the master's, and that the node reaches its port with no firewall or proxy in between.",
      ),
      ifSeen(
        /etcd.*(health|unavailable)/,
        "For etcd, read its log, and check that its members reach each other's ports 2379 and 2380.",
      ),
      "If it stays, read the logs of the API server, etcd and the kubelet on the master, and give it more processors and memory.",
      okd("Those logs are `master-logs api api`, `master-logs etcd etcd` and `journalctl -u origin-node`."),
      kubeadm("Those logs are under /var/log/pods and in `journalctl -u kubelet`."),
      inLab("`machine.cpus` and `machine.memory` set its size. Stop other work on the host."),
    ],
    signs: [
      ["control plane pods didn't come up|api did not become available|couldn't initialize a kubernetes cluster"],
      [
        "error execution phase wait-control-plane|initial timeout of 40s passed|is not healthy after|has come no nearer for",
      ],
      ["the api server is not ready, and has made no progress|check failed at http"],
      ["client.timeout exceeded|context deadline exceeded|tls handshake timeout|?timeout=10s", /:6443\b/],
      ["etcdserver: request timed out|etcd health check failed|etcd cluster is unavailable or misconfigured"],
      ["couldn't validate the identity of the api server|failed to request cluster-info", /refused|timeout|deadline/],
      ["it seems like the kubelet isn't running|unfortunately, an error has occurred"],
      ["the connection to the server", /was refused/, not(/localhost:8080/)],
      [
        FAILED_TASK,
        /(wait|verify).*(control plane|\bapis?\b|api.?server|kube-(sched|controller))/,
        not(/catalog|tsb|metrics/),
      ],
      [FAILED_TASK, /report control plane|initialize first (master|control plane)|(wait|check).*etcd.*(health|up\b)/],
    ],
    // The service catalog has an API server of its own.
    cures: [["https://apiserver.kube-service-catalog.svc/healthz"]],
    causedBy: [
      ...KUBELET_CAUSES,
      "etcd-address-mismatch",
      "ansible-version",
      "swap-enabled",
      "cgroup-driver-mismatch",
      "kernel-not-prepared",
    ],
    showsWhenHealthy: true,
  },
  "node-csr-missing": {
    retry: false,
    meaning: "A node sent no certificate request, and the logs do not show why.",
    seen: "`Could not find csr for nodes`",
    remedy: [
      "Read the kubelet's journal on the node that is named. The node must resolve the master and reach its API, with no proxy between them, and `hostname` must give the name that the inventory has.",
      okd("That journal is `journalctl -u origin-node`, and the port is 8443."),
      inLab("`lab doctor` tests names and ports, and `proxy.noProxy` keeps them from the proxy."),
    ],
    signs: [
      ["not find csr for nodes|node approval failed|timed out accepting certificate signing requests"],
      [FAILED_TASK, /approve (node certificates|bootstrap nodes)|report approval errors/],
    ],
    // The task that approves also fails when it cannot ask the API, and then says nothing about any node's request.
    cures: [
      ["the connection to the server", /was refused/, not(/localhost:8080/)],
      ["unable to connect to the server|etcdserver: request timed out"],
    ],
    causedBy: KUBELET_CAUSES,
  },
  "sdn-not-ready": {
    retry: false,
    meaning: "The nodes have no working network plugin, and the logs show no deeper reason.",
    seen: "`cni config uninitialized`, nodes that stay `NotReady`",
    remedy: [
      "Read the logs of the network plugin's pods, or install a plugin if /etc/cni/net.d on the node is empty and there are none. The pod and service ranges must not overlap the nodes' network.",
      okd("OKD's are in the namespace openshift-sdn."),
    ],
    signs: [
      ["cni config uninitialized|networkpluginnotready|no networks found in /etc/cni|cni plugin not initialized"],
      ["networkplugin cni failed to set up pod|failed to setup network for sandbox|sdn node startup failed"],
      ["crashloopbackoff", /\b(sdn|ovs|calico-node|kube-flannel)-[\w-]+ +\d\/\d/],
      [FAILED_TASK, /wait.*\b(sdn|calico|flannel|weave|cilium)\b/],
    ],
    cures: [["recording nodeready event|status is now: nodeready|node just became ready|network plugin ready"]],
    causedBy: NODE_CAUSES,
    showsWhenHealthy: true,
  },
  "component-not-ready": {
    retry: true,
    meaning: "The wait for a part of the cluster ran out, and the logs show no reason.",
    seen: "A wait for the router, registry, monitoring, a console or the service catalog fails",
    remedy: [
      "Run again. If it fails again, read the pods, events and logs in that part's namespace.",
      ...Object.entries(NAMESPACES).map(([namespace, part]) =>
        ifSeen(part, `For this part, start with \`kubectl -n ${namespace} get pods,events\`.`),
      ),
      ifSeen(/minio|above methods/, "MinIO needs a volume claim that gets bound, and DNS that works in pods."),
      ifSeen(
        /unbound/,
        "A claim that is not bound needs a StorageClass whose provisioner works: see `kubectl describe pvc`.",
      ),
      inLab("The nodes may need more `machine.memory`."),
      inLab(okd("Leave out of `install.components` what you do not need.")),
    ],
    signs: [
      ["console install failed|catalog install failed|exceeded its progress deadline|tsb install failed"],
      ["could not find a ready tiller pod|was unable to rollout|was unable to recover to at least a yellow state"],
      // KubeSphere's words when MinIO has not come up.
      ["refer to the above methods for troubleshooting"],
      ["pod has unbound ", /persistentvolumeclaims/],
      ["apiserver.kube-service-catalog.svc", /healthz|refused|timed out/],
      ["servicemonitors.monitoring.coreos.com", /not found/],
      [
        "timed out waiting for the condition",
        /release \S+ (failed|does not exist)|upgrade failed|on (pods|deployments)\//,
      ],
      [
        FAILED_TASK,
        /\b(wait|waiting|poll|verify)\b/,
        /hosted|router|registry|monitor|console|catalog|broker|[at]sb|prometheus|grafana|alertmanager|exporter|sync d|apiserver is|manager is|metrics|logging|rollout|tiller|kubesphere|\bks-|\bpods?\b/,
      ],
    ],
    causedBy: [
      ...NODE_CAUSES,
      "inventory-invalid",
      "nfs-misconfigured",
      "no-default-storage-class",
      "ansible-version",
      "sdn-not-ready",
    ],
    showsWhenHealthy: true,
  },
} satisfies Rules;
