import { NO_ANSWER } from "../patterns";
import { inLab } from "../remedy";
import { not, type Rules } from "./rule";

export const storage = {
  "nfs-misconfigured": {
    retry: false,
    meaning: "The NFS server, the path or the export's permissions are wrong.",
    seen: "`mount.nfs: …`, or a Helm release that waits for its volume",
    remedy: [
      "Give the server's export as an absolute path, not a client's mount point. Install the NFS client on every node, and check that each can mount the export and write to it. Then run again.",
    ],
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
    remedy: [
      "See with `helm history RELEASE` whether it was ever deployed, and if so go back to that revision with `helm rollback`.",
      "If not, run `helm del --purge RELEASE` (with Helm 3, `helm uninstall RELEASE`), which loses the release's objects and the data in its volume claims. Then run again.",
    ],
    signs: [
      ["has no deployed releases|cannot re-use a name that is still in use"],
      ["another operation (install/upgrade/rollback) is in progress"],
      ["a release named", /already exists|is in use/],
    ],
    causedBy: ["nfs-misconfigured"],
  },
  "no-default-storage-class": {
    retry: false,
    meaning: "The cluster has no default StorageClass, or none of the name that was asked for.",
    seen: "`Default StorageClass was not found !`, `no storage class is set`",
    remedy: [
      "See `kubectl get storageclass`. If there is none, install a provisioner. Mark one as the default with `kubectl annotate storageclass NAME storageclass.kubernetes.io/is-default-class=true`, or correct the name that was asked for. Then start the installer again.",
      inLab("`addons.nfs` gives a lab its default class."),
    ],
    signs: [
      ["storageclass", /storageclass (\S+ +)?was not found|storageclass\.storage\.k8s\.io "\S+" not found/],
      ["and no storage class is set"],
    ],
  },
  "volume-size-mismatch": {
    retry: false,
    meaning: "KubeSphere's config asks for another size than a volume claim from an earlier install has.",
    seen: "`size don't match your config`",
    remedy: [
      "Set the size in KubeSphere's config to the one that `kubectl get pvc --all-namespaces` shows. That keeps the data.",
    ],
    signs: [["size don't match your config"]],
  },
  "helm-unavailable": {
    retry: false,
    meaning: "Helm 2's client gets no answer from Tiller, its part in the cluster.",
    seen: "`Helm is not available`, `could not find tiller`",
    remedy: [
      "Check with `helm version` that Tiller runs in kube-system, with a service account that may manage the cluster, and that its version fits the client's. Every node needs socat. Then start the installer again.",
    ],
    signs: [["helm is not available|could not find tiller|cannot connect to tiller|incompatible versions client["]],
    // A Tiller that is only busy or still starting.
    passesIf: NO_ANSWER,
  },
} satisfies Rules;
