import { NO_CONNECTION, type Rules } from "./rule";

export const packages = {
  "yum-repo-eol": {
    retry: false,
    meaning: "yum asks mirrorlist.centos.org or mirror.centos.org, which no longer serve this release.",
    seen: "`Could not resolve host: mirrorlist.centos.org`, a 404 from mirror.centos.org",
    remedy:
      "Point every repository at vault.centos.org or a copy of it (`sources.rpms`). The installer adds a dead one of " +
      "its own unless openshift_enable_origin_repo is false, so do not set that in `install.variables`.",
    signs: [
      ["mirrorlist.centos.org|mirror.centos.org", /errno|error|could not|couldn't|cannot|failure|failed to|404/],
      ["no urls in mirrorlist|invalid release/repo/arch combination"],
    ],
  },
  "yum-transient": {
    retry: true,
    meaning: "Another process holds the package manager's lock, or a repository fails or times out.",
    seen: "`yum lockfile is held by another process`, `No more mirrors to try`",
    remedy: "Wait and run again. If it stays, name another mirror in `sources.rpms`.",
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
    causedBy: ["disk-full", "clock-skew", "yum-repo-eol", "networkmanager-not-managing", "dns-broken", "proxy-failed"],
  },
  "package-not-found": {
    retry: false,
    meaning: "The repositories answer, but lack the package or the version.",
    seen: "`No package matching '…' found`",
    remedy: "Add the repository that has it (`sources.rpms`), or correct openshift_pkg_version in `install.variables`.",
    signs: [
      ["no package matching|no match for argument|unable to find a match|unable to locate package"],
      ["no package ", /no package \S+ available/],
      ["has no installation candidate|nothing provides |unable to determine available openshift rpm version"],
      ["was not found", /version '[^']+' for '/],
      ["not found", /package \S+ not found/],
      ["not all of the required packages are available|cannot install all of the necessary packages"],
      ["error: package: "],
    ],
    causedBy: ["yum-repo-eol"],
  },
} satisfies Rules;
