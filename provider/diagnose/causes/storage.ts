import { not, type Rules } from "./rule";

export const storage = {
  "nfs-misconfigured": {
    retry: false,
    meaning: "The NFS server, the path or the export's permissions are wrong.",
    seen: "`mount.nfs: …`, or a Helm release that waits for its volume",
    remedy:
      "Give the server's export as an absolute path, not a client's mount point, and let every node mount it and " +
      "write to it. Then purge any failed Helm release and run again.",
    signs: [
      ["mount.nfs: |mount.nfs4: ", not(/timeout set for|trying |prog \d/)],
      ["nfs.path=", /nfs\.path=(?!["']?[/${])/],
      ["nfs.path: ", /invalid value|required value/],
      ["wrong fs type, bad option", /on \S+:\//],
      ["exportfs: ", /failed to stat|does not support nfs export/],
      ["unable to create directory to provision new pv|clnt_create: rpc: "],
    ],
  },
  "helm-release-failed": {
    retry: false,
    meaning: "A failed or deleted Helm release of an earlier attempt is in the way.",
    seen: "`has no deployed releases`",
    remedy: "Run `helm del --purge RELEASE` (with Helm 3, `helm uninstall RELEASE`), and run again.",
    signs: [
      ["has no deployed releases|cannot re-use a name that is still in use"],
      ["another operation (install/upgrade/rollback) is in progress"],
      ["a release named", /already exists|is in use/],
    ],
    causedBy: ["nfs-misconfigured"],
  },
} satisfies Rules;
