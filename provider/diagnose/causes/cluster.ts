import { PULL_CAUSES } from "./registries";
import { type CauseId, FAILED_TASK, not, type RulesWithCommands } from "./rule";

/** What can keep any pod from starting. */
const NODE_CAUSES: CauseId[] = [...PULL_CAUSES, "out-of-memory", "networkmanager-not-managing"];
const KUBELET_CAUSES: CauseId[] = [...NODE_CAUSES, "hostname-mismatch", "selinux-disabled"];

export const cluster = ((lab) => ({
  "etcd-address-mismatch": {
    retry: false,
    meaning: "The API server dials etcd at an address where it does not listen.",
    seen: "`dial tcp 127.0.1.1:2379: connection refused` in the API's log",
    remedy:
      "Map the master's name to its real address in /etc/hosts, never to loopback. With several interfaces, set " +
      "etcd_ip (`install.variables`) to the address that the name has.",
    kubeadmRemedy:
      "Map the master's name to its real address in /etc/hosts, never to loopback. In /etc/kubernetes/manifests, the " +
      "API server's `--etcd-servers` must be among etcd's `--listen-client-urls`.",
    signs: [["certificate is valid for", /:2379\b/, /, not \d+\.\d+\./]],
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
    remedy:
      "Run again, a few times at most: a slow master often gets there. Then raise `machine.cpus` and `machine.memory`, " +
      "and on the master read `master-logs api api`, `master-logs etcd etcd` and the journal of origin-node.",
    kubeadmRemedy:
      "Run again: a slow master often gets there. If not, read `journalctl -u kubelet` on the master, and the logs of " +
      "kube-apiserver and etcd under /var/log/pods. Stop other work on the host, or raise the master's processors and memory.",
    signs: [
      ["control plane pods didn't come up|api did not become available|couldn't initialize a kubernetes cluster"],
      [
        "error execution phase wait-control-plane|initial timeout of 40s passed|is not healthy after|has come no nearer for",
      ],
      ["the api server is not ready, and has made no progress|check failed at http"],
      ["client.timeout exceeded|context deadline exceeded|tls handshake timeout|?timeout=10s", /:6443\b/],
      ["etcdserver: request timed out"],
      ["it seems like the kubelet isn't running|unfortunately, an error has occurred"],
      ["the connection to the server", /was refused/, not(/localhost:8080/)],
      [
        FAILED_TASK,
        /(wait|verify).*(control plane|\bapis?\b|api.?server|kube-(sched|controller))/,
        not(/catalog|tsb|metrics/),
      ],
      [FAILED_TASK, /report control plane|initialize first (master|control plane)|(wait|check).*etcd.*(health|up\b)/],
    ],
    causedBy: [...KUBELET_CAUSES, "etcd-address-mismatch", "ansible-version", "swap-enabled", "cgroup-driver-mismatch"],
    passing: true,
  },
  "node-csr-missing": {
    retry: false,
    meaning: "A node sent no certificate request, and the logs do not show why.",
    seen: "`Could not find csr for nodes`",
    remedy:
      "Read that node's journal of origin-node. It must resolve the master and reach its port 8443, with no proxy " +
      `between them (\`proxy.noProxy\`). \`${lab("doctor")}\` tests names and ports.`,
    kubeadmRemedy:
      "Read `journalctl -u kubelet` on that node. It must reach the master's port 6443, with no proxy between them. " +
      `\`${lab("doctor")}\` tests names and ports.`,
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
    remedy:
      "Read the logs of the network plugin's pods (namespace openshift-sdn on OKD). If `install.variables` turns the " +
      "SDN off, install another plugin. The pod and service ranges must not overlap `network.cidr`.",
    kubeadmRemedy:
      "See that /etc/cni/net.d on the node has a network's config, and read the logs of the network plugin's pods if " +
      "it has any. The pod and service ranges must not overlap `network.cidr`.",
    signs: [
      ["cni config uninitialized|networkpluginnotready|no networks found in /etc/cni|cni plugin not initialized"],
      ["networkplugin cni failed to set up pod|failed to setup network for sandbox|sdn node startup failed"],
      ["crashloopbackoff", /\b(sdn|ovs|calico-node|kube-flannel)-[\w-]+ +\d\/\d/],
      [FAILED_TASK, /wait.*\b(sdn|calico|flannel|weave|cilium)\b/],
    ],
    cures: [["recording nodeready event|status is now: nodeready|node just became ready|network plugin ready"]],
    causedBy: NODE_CAUSES,
    passing: true,
  },
  "component-not-ready": {
    retry: true,
    meaning: "The wait for a part of the cluster ran out, and the logs show no reason.",
    seen: "A wait for the router, registry, monitoring, a console or the service catalog fails",
    remedy:
      "Run again. If it fails again, read that namespace's pods and events. Leave out of `install.components` what " +
      "you do not need, or give the nodes more `machine.memory`.",
    kubeadmRemedy:
      "Run again. If it fails again, read that namespace's pods and events, or give the nodes more `machine.memory`.",
    signs: [
      ["console install failed|catalog install failed|exceeded its progress deadline|tsb install failed"],
      ["could not find a ready tiller pod"],
      ["apiserver.kube-service-catalog.svc", /healthz|refused|timed out/],
      ["servicemonitors.monitoring.coreos.com", /not found/],
      ["timed out waiting for the condition", /release \S+ failed|upgrade failed|on (pods|deployments)\//],
      [
        FAILED_TASK,
        /\b(wait|waiting|poll|verify)\b/,
        /hosted|router|registry|monitor|console|catalog|broker|[at]sb|prometheus|grafana|alertmanager|exporter|sync d|apiserver is|manager is|metrics|logging|rollout|tiller|kubesphere|\bks-|\bpods?\b/,
      ],
    ],
    causedBy: [...NODE_CAUSES, "inventory-invalid", "nfs-misconfigured", "ansible-version", "sdn-not-ready"],
    passing: true,
  },
})) satisfies RulesWithCommands;
