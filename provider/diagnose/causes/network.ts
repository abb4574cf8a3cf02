import { ifSeen, inLab, okd } from "../remedy";
import { not, type Rules } from "./rule";

/** What has an equals sign is a piece of an inventory line that Ansible took for a host. */
const IS_A_NAME = not(/resolve hostname \S*=/);

const shortName = (name: string): string | undefined => name.split(".")[0];

export const network = {
  "networkmanager-not-managing": {
    retry: false,
    meaning: "NetworkManager is absent, stopped or not in charge of the interface, so the node's DNS is never set up.",
    seen: "`NetworkManager must be installed and enabled`, `/etc/origin/node/resolv.conf: no such file`",
    remedy: [
      "Install and start NetworkManager, set NM_CONTROLLED=yes in the interface's ifcfg file and restart it. `nmcli device` must say connected.",
      inLab("As a last resort, `lab rebuild NODE` sets it up again, and loses all that is on the node's disk."),
    ],
    signs: [
      ["networkmanager must be installed|networkmanager is not running"],
      ["networkmanager", /could not find the requested service networkmanager|unit networkmanager\S* (not|could not)/],
      ["networkmanager", /(unable|failed) to (re)?start (service )?networkmanager(\.service)?:/],
      ["/etc/origin/node/resolv.conf", /no such file|does not exist|not found|timeout when waiting/],
    ],
    hints: [
      ["nm_controlled=", /^(\S+:)?nm_controlled="?no/],
      ["unmanaged", /^(eth|en)\w+ +ethernet +unmanaged/],
    ],
    proofs: [["open /etc/origin/node/resolv.conf: no such file"]],
  },
  "dns-broken": {
    retry: false,
    meaning: "Names that should resolve do not.",
    seen: "`Could not resolve host`, `no such host`, `Temporary failure in name resolution`",
    remedy: [
      "Check the name's spelling, and look it up on that machine with `getent hosts NAME`. Then check its /etc/resolv.conf and /etc/hosts.",
      ifSeen(/resolve hostname/, "It is ssh that cannot find this name, on the machine where Ansible runs."),
      okd(
        "A node asks its own dnsmasq: give NetworkManager the upstream servers, not only /etc/resolv.conf, check /etc/dnsmasq.d and restart dnsmasq.",
      ),
      ifSeen(/\.svc\b/, "A name in .svc also needs cluster.local in the search list, and the cluster's DNS running."),
      inLab("The nodes ask the hypervisor, so an outside name must resolve there too: `lab doctor`."),
    ],
    signs: [
      ["could not resolve host|couldn't resolve host|could not resolve '|temporary failure resolving", IS_A_NAME],
      ["temporary failure in name resolution|name or service not known|no address associated with hostname", IS_A_NAME],
      ["no such host|server misbehaving", /lookup /],
      [":53: ", /lookup \S+ on /],
      ["resolving timed out after|unable to resolve host address|no servers could be reached|getaddrinfo enotfound"],
      ["server can't find", /nxdomain|servfail|refused/],
      ["unknownhostexception|mount.nfs: failed to resolve server"],
    ],
    causedBy: ["networkmanager-not-managing"],
  },
  "hostname-mismatch": {
    retry: false,
    meaning: "A node goes by another name than the installer looks for, or by one that Kubernetes does not take.",
    seen: '`pods "master-etcd-NAME" not found`, while the pods run under another form of the name',
    remedy: [
      "Make `hostname`, `hostname -f`, DNS and the inventory give the same lower-case name, and run again. If the node has registered under the old name, it must be installed again, which loses what it holds.",
      inLab("`lab rebuild NODE` does that, and loses all that is on the node's disk."),
    ],
    signs: [
      ["resolve to an ip address owned by this host|can only access node lease with the same name"],
      ['" not found', /(?:fatal|failed): \[\W*([\w-]+)\..*nodes? "\1" not found/],
      ["[error hostname]"],
      ["cannot modify node|is not allowed to modify node|can only create pods with spec.nodename set to itself"],
    ],
    mismatch: {
      wanted: [
        ["not found", /pods? "master-(?:etcd|api|controllers)-([\w.-]+)" not found/],
        ["not found", /nodes? "([\w.-]+)" not found/],
        ["get pod master-", /get pod master-(?:etcd|api|controllers)-([\w.-]+)/],
        ["find csr for nodes", /csr for nodes: ([\w.-]+)/],
      ],
      found: [
        ["running", /master-(?:etcd|api|controllers)-([\w.-]+) +\d\/\d +running/],
        ["ready ", /^"?([\w.-]+) +(?:not)?ready +\S+ +\w+ +v\d/],
        ["system:node:", /system:node:([\w.-]+)/],
        ["k8s_", /k8s_\w+_master-(?:etcd|api|controllers)-([a-z\d.-]+)_kube-system/],
        ["register node|registered node", /(?:to register|successfully registered) node(?:" node=| )"?([\w.-]+)/],
      ],
      differs: (wanted, found) =>
        !found.includes(wanted) &&
        !/^[\d.]+$/.test(wanted) &&
        found.some((name) => [shortName(wanted), "localhost"].includes(shortName(name))),
    },
  },
  "host-firewall": {
    retry: false,
    meaning: "The hypervisor's firewall drops the guests' traffic, as Docker and ufw do.",
    seen: "SSH to the nodes works, but they reach nothing outside",
    remedy: [
      'With Docker, set `firewall_backend = "iptables"` in /etc/libvirt/network.conf, or run `iptables -I DOCKER-USER -i BRIDGE -j ACCEPT` and the same with `-o`.',
      "With ufw, run `ufw allow in on BRIDGE` and `ufw route allow in on BRIDGE`. `virsh net-info NETWORK` names the bridge.",
    ],
    signs: [["[ufw block]", / in=virbr/]],
    showsWhenHealthy: true,
  },
  "ports-blocked": {
    retry: false,
    meaning: "The nodes cannot reach each other's ports.",
    seen: "`no route to host` on port 6443, 8443, 2379 or 10250",
    remedy: [
      "Check that the other machine runs at that address, and open the port in its firewall. Where a hypervisor filters bridged traffic, as it does with Docker, accept the bridge in DOCKER-USER.",
      inLab("`lab doctor` tests the ports."),
    ],
    signs: [["no route to host", /:(6443|8443|2379|2380|10250): /]],
    showsWhenHealthy: true,
  },
  "no-default-route": {
    retry: false,
    meaning: "A node has no default route, from which the installer takes its address.",
    seen: "`no default routes found`, or `ansible_default_ipv4` has no `address`",
    remedy: [
      "Give the node a gateway, even on an isolated network.",
      inLab("A `network.existing` needs an address on the host."),
    ],
    signs: [
      ["no default routes found|unable to select an ip from default routes"],
      ["default_ipv4", /has no attribute|is undefined|keyerror/],
    ],
  },
  "source-unreachable": {
    retry: false,
    meaning: "A file that the install needs cannot be downloaded.",
    seen: "`Could not download`, `Could not get the image`",
    remedy: [
      "Request the address with curl from the same machine. Correct it, use a copy elsewhere, or set the proxy if the way out is one.",
      inLab("A copy goes under `sources`, and the proxy in `proxy.url`."),
    ],
    signs: [["could not download |could not get the image ", not(/configmap/)]],
    passesIf: /timed out|timeout|connection reset|\b50[234]\b/,
  },
  "proxy-failed": {
    retry: false,
    meaning: "The proxy cannot be reached, or refuses the request.",
    seen: "`407 Proxy Authentication Required`, `Could not resolve proxy`",
    remedy: [
      "Correct the proxy's address, user and password, and let the cluster's own names and addresses bypass it.",
      inLab("These are `proxy.url` and `proxy.noProxy`. Give its CA as `proxy.caFile` if it opens TLS."),
    ],
    signs: [
      ["proxy authentication required|from proxy after connect|could not resolve proxy|tunnel connection failed"],
      ["cannot connect to proxy|connect tunnel failed|tunnel or ssl forbidden|proxy connect aborted|http error 407"],
      ["proxyconnect tcp", not(/\/v[12]\//)],
    ],
  },
} satisfies Rules;
