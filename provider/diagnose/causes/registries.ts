import { ifSeen, inLab, okd } from "../remedy";
import { type CauseId, NO_CONNECTION, not, type Rules } from "./rule";

const PULL =
  /\/\/[^/ ]+\/v[12]\/|pull(ing)? ?image|image ?pull|pinging (docker|container) registry|docker:\/\/|resolve reference/;
/** The kubelet's own pull of an image that the control plane needs. It pulls only what the node lacks. */
const NEEDED = /(pullimage|pulling image|pull image) "[^" ]*(origin-pod|control-plane|etcd|pause|kube-apiserver)[:@]/;

/** Why an image may be unavailable. */
export const PULL_CAUSES: CauseId[] = [
  "disk-full",
  "certificate-expired",
  "clock-skew",
  "registry-rate-limit",
  "registry-cert-untrusted",
  "registry-login-refused",
  "image-not-found",
  "dns-broken",
  "registry-unreachable",
];

export const registries = {
  "registry-unreachable": {
    retry: false,
    meaning: "There is no connection to the image registry: route, firewall, address or proxy.",
    seen: "`Get https://REGISTRY/v2/: dial tcp …`",
    remedy: [
      "Request /v2/ of the registry with curl from the node. Then open the port, correct the address, give the container runtime the proxy, or pull from a mirror that the node can reach.",
      ifSeen(/http response to https/, "A registry without TLS must be listed as insecure in the runtime's config."),
      inLab("The proxy is `proxy.url`. Images in `extraImages` are preloaded, and need no registry."),
    ],
    signs: [
      [`${NO_CONNECTION}|client.timeout exceeded|tls handshake timeout|proxyconnect tcp`, PULL, not(/:(2379|4001)\b/)],
      ["request canceled while waiting|proxy authentication required|bad gateway", PULL, not(/:(2379|4001)\b/)],
      ["server gave http response to https client"],
      ["/v2/|/v1/_ping", /\/(v2\/|_ping)"?: (eof|forbidden|service unavailable)/],
    ],
    passesIf: /tls handshake timeout|connection reset|: eof|service unavailable|bad gateway/,
    causedBy: ["dns-broken"],
  },
  "registry-rate-limit": {
    retry: true,
    meaning: "The registry is throttling pulls.",
    seen: "`toomanyrequests`",
    remedy: [
      "Wait, which can take hours, or log in to the registry, or pull from a mirror.",
      okd("oreg_url can name quay.io, which has OKD's images too."),
      inLab("`sources.images` names a mirror, and images in `extraImages` are pulled once for all nodes."),
    ],
    signs: [["toomanyrequests:|pull rate limit"], ["too many requests", PULL]],
  },
  "registry-cert-untrusted": {
    retry: false,
    meaning: "The node cannot verify the registry's certificate.",
    seen: "`x509: certificate signed by unknown authority` on a pull, `redhat-ca.crt: no such file`",
    remedy: [
      "Install the CA of the registry or the proxy on each node, and restart the container runtime.",
      ifSeen(/redhat/, "For Red Hat's registry, create /etc/rhsm/ca/redhat-uep.pem."),
      okd(ifSeen(/redhat/, "With openshift_hosted_manage_registry_console false, OKD does not need that registry.")),
      inLab("A proxy's CA is `proxy.caFile`."),
    ],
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
    remedy: [
      "Check the name and the tag with `skopeo inspect docker://IMAGE`. Correct them, or copy the image into your registry. A private repository also looks like this without a login.",
      okd("oreg_url and openshift_image_tag name OKD's own images."),
      inLab("`lab plan --json` lists the images, which come from `sources.images` and `extraImages`."),
    ],
    signs: [
      ["manifest unknown|manifest_unknown|name unknown: |repository does not exist|pull access denied"],
      [
        "not found",
        /manifest for \S+ not found|(image|repository|tag) \S+ not found|resolve reference .*: not found/,
        not(/level=info/),
      ],
      ["does not exist or no pull access|requested access to the resource is denied|was deleted or has expired"],
      ["code = notfound", PULL],
      ["errimageneverpull"],
    ],
    proofs: [["manifest unknown|not found|repository does not exist", NEEDED]],
  },
  "registry-login-refused": {
    retry: false,
    meaning: "The registry needs a login, or refuses the one that it was given.",
    seen: "`unable to retrieve auth token: invalid username/password`, `unauthorized: authentication required`",
    remedy: [
      "Try the user name and the password or token with `docker login REGISTRY`, and correct them.",
      okd(
        "The installer takes them from oreg_auth_user and oreg_auth_password. Quote a value that has special characters.",
      ),
      inLab("For your own registry, they are `addons.registry.user` and `addons.registry.password`."),
    ],
    signs: [
      ["unable to retrieve auth token|no basic auth credentials", not(new RegExp(NO_CONNECTION))],
      ["unauthorized: authentication required|unauthorized: incorrect username|unauthorized: please login"],
      ["401 unauthorized", PULL],
    ],
  },
} satisfies Rules;
