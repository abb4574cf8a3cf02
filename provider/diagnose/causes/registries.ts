import { type CauseId, NO_CONNECTION, not, type RulesWithCommands } from "./rule";

const PULL =
  /\/\/[^/ ]+\/v[12]\/|pull(ing)? ?image|image ?pull|pinging (docker|container) registry|docker:\/\/|resolve reference/;
/** The kubelet's own pull of an image that the control plane needs. It pulls only what the node lacks. */
const NEEDED = /(pullimage|pulling image|pull image) "[^" ]*(origin-pod|control-plane|etcd|pause|kube-apiserver)[:@]/;

/** Why an image may be unavailable. */
export const PULL_CAUSES: CauseId[] = [
  "disk-full",
  "clock-skew",
  "registry-rate-limit",
  "registry-cert-untrusted",
  "image-not-found",
  "dns-broken",
  "registry-unreachable",
];

export const registries = ((lab) => ({
  "registry-unreachable": {
    retry: false,
    meaning: "There is no connection to the image registry: route, firewall, address or proxy.",
    seen: "`Get https://REGISTRY/v2/: dial tcp …`",
    remedy:
      "Request /v2/ with curl from the node, then open the port, correct the address or set `proxy.url`. Images in " +
      "`extraImages` are preloaded, and need no registry.",
    signs: [
      [`${NO_CONNECTION}|client.timeout exceeded|tls handshake timeout|proxyconnect tcp`, PULL, not(/:(2379|4001)\b/)],
      ["request canceled while waiting|proxy authentication required|bad gateway", PULL, not(/:(2379|4001)\b/)],
      ["server gave http response to https client"],
      ["/v2/|/v1/_ping", /\/(v2\/|_ping)"?: (eof|forbidden|service unavailable)/],
    ],
    causedBy: ["dns-broken"],
  },
  "registry-rate-limit": {
    retry: true,
    meaning: "The registry is throttling pulls.",
    seen: "`toomanyrequests`",
    remedy:
      "Wait, which can take hours, or pull from elsewhere: a mirror in `sources.images`, or quay.io as oreg_url. " +
      "Images in `extraImages` are pulled once for all nodes.",
    kubeadmRemedy:
      "Wait, which can take hours, or pull from a mirror in `sources.images`. Images in `extraImages` are pulled once " +
      "for all nodes.",
    signs: [["toomanyrequests:|pull rate limit"], ["too many requests", PULL]],
  },
  "registry-cert-untrusted": {
    retry: false,
    meaning: "The node cannot verify the registry's certificate.",
    seen: "`x509: certificate signed by unknown authority` on a pull, `redhat-ca.crt: no such file`",
    remedy:
      "Install the CA of the registry or the proxy (`proxy.caFile`) and restart Docker. For Red Hat's registry, create " +
      "/etc/rhsm/ca/redhat-uep.pem, or leave openshift_hosted_manage_registry_console false.",
    kubeadmRemedy: "Install the CA of the registry or the proxy (`proxy.caFile`), and restart the container runtime.",
    signs: [
      ["x509: ", PULL, /unknown authority|is valid for|cannot validate|not valid for any|legacy common name/],
      ["redhat-ca.crt|redhat-uep.pem|/etc/docker/certs.d/", /no such file/],
    ],
    proofs: [["certificate signed by unknown authority", NEEDED]],
  },
  "image-not-found": {
    retry: false,
    meaning: "The registry says that the repository or the tag does not exist.",
    seen: "`manifest unknown`, `repository does not exist`",
    remedy:
      "Correct the name or tag in `install.variables` (oreg_url, openshift_image_tag) or `extraImages`, or add the " +
      `image to \`sources.images\`. \`${lab("plan --json")}\` lists a lab's images.`,
    kubeadmRemedy:
      "Correct the name or tag in the pod or in `extraImages`, or add the image to `sources.images`. " +
      `\`${lab("plan --json")}\` lists a lab's images.`,
    signs: [
      ["manifest unknown|manifest_unknown|name unknown: |repository does not exist|pull access denied"],
      ["not found", /manifest for \S+ not found|(image|repository|tag) \S+ not found|resolve reference .*: not found/],
      ["does not exist or no pull access|requested access to the resource is denied|was deleted or has expired"],
      ["code = notfound", PULL],
      ["errimageneverpull"],
    ],
    proofs: [["manifest unknown|not found|repository does not exist", NEEDED]],
  },
})) satisfies RulesWithCommands;
