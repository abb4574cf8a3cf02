import { ifSeen, inLab, okd } from "../remedy";
import { NO_CONNECTION, type Rules } from "./rule";

export const packages = {
  "yum-repo-eol": {
    retry: false,
    meaning: "The package manager asks a repository that has been shut down, or that no longer serves this release.",
    seen: "`Could not resolve host: mirrorlist.centos.org`, a 404 from mirror.centos.org or apt.kubernetes.io",
    remedy: [
      "Replace the retired repository on every machine.",
      ifSeen(
        /centos|mirrorlist|release\/repo/,
        "CentOS's packages are at vault.centos.org, where each file in /etc/yum.repos.d must point.",
      ),
      ifSeen(
        /kubernetes|packages\.cloud\.google/,
        "Kubernetes's packages are at pkgs.k8s.io, in one repository for each minor version, with a new key.",
      ),
      ifSeen(/resolve|timed out|timeout/, "If the new address fails in the same way, check DNS and the proxy."),
      ifSeen(/jessie|stretch|buster/, "An old Debian's packages have moved to Debian's archive of old releases."),
      okd("The installer adds a dead repository of its own unless openshift_enable_origin_repo is false."),
      inLab(okd("`sources.rpms` names the repositories.")),
    ],
    signs: [
      ["mirrorlist.centos.org|mirror.centos.org", /errno|error|could not|couldn't|cannot|failure|failed to|404/],
      ["no urls in mirrorlist|invalid release/repo/arch combination"],
      ["apt.kubernetes.io|yum.kubernetes.io|packages.cloud.google.com", /kubernetes/, /release file|\b404\b/],
      ["release file", /\b(jessie|stretch|buster)\S* release' (does not have|no longer has)/],
    ],
  },
  "yum-transient": {
    retry: true,
    meaning: "Another process holds the package manager's lock, or a repository fails or times out.",
    seen: "`yum lockfile is held by another process`, `No more mirrors to try`",
    remedy: [
      "Wait and run again.",
      ifSeen(/lock/, "If the lock stays, find the process that holds it, such as an automatic update."),
      "If a repository keeps failing, request its address with curl from that machine, check the proxy, or use another mirror.",
      inLab(okd("`sources.rpms` names the mirror.")),
    ],
    signs: [
      [
        "yum lockfile is held|holding the yum lock|existing lock /var/run/yum.pid|failed to obtain the transaction lock",
      ],
      ["could not get lock /var|unable to acquire the dpkg frontend lock|failed to lock apt|unable to lock directory"],
      ["no more mirrors to try|cannot retrieve metalink|cannot retrieve repository metadata|all mirrors were tried"],
      ["cannot find a valid baseurl|failed to download metadata for repo|failed to synchronize cache for repo"],
      ["error downloading packages|failure talking to yum|hash sum mismatch|failed to update apt cache"],
      ["one of the configured repositories failed|unable to fetch some archives|e: failed to fetch"],
      [`${NO_CONNECTION}|http error 5|https error 5`, /\.rpm\b|repomd\.xml/],
    ],
    causedBy: [
      "disk-full",
      "clock-skew",
      "yum-repo-eol",
      "networkmanager-not-managing",
      "dns-broken",
      "proxy-failed",
      "repository-invalid",
    ],
  },
  "package-not-found": {
    retry: false,
    meaning: "The repositories answer, but lack the package or the version.",
    seen: "`No package matching '…' found`",
    remedy: [
      "See which versions the repositories have, with `yum list --showduplicates NAME` or `apt-cache madison NAME`. Add the repository that has the package, or ask for a version that exists.",
      okd("openshift_release and openshift_pkg_version choose the version of Origin."),
      inLab(okd("`sources.rpms` names the repositories.")),
    ],
    signs: [
      ["no package matching|no match for argument|unable to find a match|unable to locate package"],
      ["no package ", /no package \S+ available/],
      ["has no installation candidate|nothing provides |unable to determine available openshift rpm version"],
      ["was not found", /version '[^']+' for '/],
      ["not found", /package \S+ not found/],
      ["not all of the required packages are available|cannot install all of the necessary packages"],
      ["unable to find any openshift packages"],
      ["error: package: "],
    ],
    causedBy: ["yum-repo-eol"],
  },
  "repository-invalid": {
    retry: false,
    meaning: "A package repository is not at its address, refuses this machine, or has a key that is not trusted.",
    seen: "`HTTP Error 404` for repomd.xml, `does not have a Release file`, `NO_PUBKEY`",
    remedy: [
      "Correct the address of the repository that is named, or switch it off if the install does not need it.",
      ifSeen(/key|sign/, "For a signature that fails, import the repository's present key from its makers."),
      ifSeen(
        /subscription|cdn\.redhat/,
        "Red Hat's repositories need a subscription: see `subscription-manager status`.",
      ),
      inLab(okd("`sources.rpms` names the repositories.")),
    ],
    signs: [
      ["error 404|error 403|error 401", /repomd\.xml/],
      ["does not have a release file|no longer has a release file|no_pubkey|expkeysig"],
      ["repomd.xml signature could not be verified|failed to validate gpg signature|gpg check failed"],
      ["public key for ", /\.rpm is not installed/],
    ],
    causedBy: ["yum-repo-eol"],
  },
  "package-version-mismatch": {
    retry: false,
    meaning: "The packages that are offered or installed have versions that do not go together.",
    seen: "`available at a version that is higher than requested`, `Errors from dependency resolution`",
    remedy: [
      "See which repository each version comes from, with `yum list --showduplicates NAME`. Leave only the repositories of the release that you want enabled, and run `yum clean all`.",
      ifSeen(
        /higher than requested|multiple minor/,
        "For the check package_version, openshift_release must name that release.",
      ),
      ifSeen(
        /dependency resolution|conflicts with/,
        "For a dependency that cannot be met, `yum update --assumeno` shows the package to update or to exclude.",
      ),
      ifSeen(
        /docker \S+ (is installed|requested)/,
        "For a Docker that is too old, update it or correct docker_version.",
      ),
      inLab(okd("`sources.rpms` names the repositories.")),
    ],
    signs: [
      ["that is higher than requested|multiple minor versions of these packages|errors from dependency resolution"],
      ["higher than the upgrade target version|protected multilib versions|conflicts with file from package"],
      ["but >= ", /docker \S+ (is installed|requested), but/],
    ],
  },
} satisfies Rules;
