import type { input } from "@pulumi/kubernetes/types";
import { CLASS, NFS_NAMESPACE } from "../../../common/addons/nfs";
import { type KubeObject, namespace } from "../../../common/kube-object";
import { account, deployment, grant, useScc } from "../objects";

export const PROVISIONER_IMAGE = "registry.k8s.io/sig-storage/nfs-subdir-external-provisioner:v4.0.2";
export const REGISTRY_CLAIM = "registry-nfs";

export interface Share {
  server: string;
  path: string;
}

/** NFS enforces no size. This one only has to satisfy any claim. */
const SIZE = { storage: "1Ti" };

function storageClass(provisioner: string, more: Pick<input.storage.v1.StorageClass, "parameters"> = {}): KubeObject {
  const metadata = { name: CLASS, annotations: { "storageclass.kubernetes.io/is-default-class": "true" } };
  return { apiVersion: "storage.k8s.io/v1", kind: "StorageClass", metadata, provisioner, ...more };
}

function volume(name: string, nfs: Share, more: input.core.v1.PersistentVolumeSpec): KubeObject {
  const accessModes = ["ReadWriteOnce", "ReadWriteMany", "ReadOnlyMany"];
  // The policy Recycle would need a container image.
  const spec = { capacity: SIZE, accessModes, persistentVolumeReclaimPolicy: "Retain", nfs, ...more };
  return { apiVersion: "v1", kind: "PersistentVolume", metadata: { name }, spec };
}

/** A fixed set of volumes, each given as its name and its folder. */
export function pool(shares: [string, Share][]): KubeObject[][] {
  const volumes = shares.map(([name, share]) => volume(name, share, { storageClassName: CLASS }));
  return [[storageClass("kubernetes.io/no-provisioner")], volumes];
}

/** A provisioner that makes a folder for each claim. */
export function dynamic(share: Share, hasSccs = false): KubeObject[][] {
  const provisioner = "okd-lab/nfs";
  const user = account(NFS_NAMESPACE, NFS_NAMESPACE);
  const read = ["get", "list", "watch"];
  const rules = [
    { apiGroups: [""], resources: ["nodes"], verbs: read },
    { apiGroups: [""], resources: ["persistentvolumes"], verbs: [...read, "create", "delete"] },
    { apiGroups: [""], resources: ["persistentvolumeclaims"], verbs: [...read, "update"] },
    { apiGroups: [""], resources: ["events"], verbs: ["create", "update", "patch"] },
    { apiGroups: ["storage.k8s.io"], resources: ["storageclasses"], verbs: read },
    // The restricted SCC allows no NFS volume in a pod's own spec.
    ...(hasSccs ? [useScc("hostmount-anyuid")] : []),
  ];
  const env = {
    PROVISIONER_NAME: provisioner,
    NFS_SERVER: share.server,
    NFS_PATH: share.path,
    // There is never a second pod, and so no lock to be granted or left behind.
    ENABLE_LEADER_ELECTION: "false",
  };
  const container: input.core.v1.Container = {
    name: "provisioner",
    image: PROVISIONER_IMAGE,
    // Kubernetes reads $(NAME) in a value as a variable.
    env: Object.entries(env).map(([name, value]) => ({ name, value: value.replaceAll("$(", () => "$$(") })),
    volumeMounts: [{ name: "export", mountPath: "/persistentvolumes" }],
  };
  const pod = { serviceAccountName: NFS_NAMESPACE, containers: [container], volumes: [{ name: "export", nfs: share }] };
  return [
    [namespace(NFS_NAMESPACE)],
    [user, ...grant("ClusterRole", "okd-lab-nfs-provisioner", user, rules)],
    [deployment(NFS_NAMESPACE, NFS_NAMESPACE, pod)],
    [storageClass(provisioner, { parameters: { archiveOnDelete: "false" } })],
  ];
}

/** A volume and a claim that are for each other alone. */
export function registryStorage(name: string, share: Share): KubeObject[][] {
  const metadata = { name: REGISTRY_CLAIM, namespace: "default" };
  const spec: input.core.v1.PersistentVolumeClaimSpec = {
    accessModes: ["ReadWriteMany"],
    storageClassName: "",
    volumeName: name,
    resources: { requests: SIZE },
  };
  return [
    [volume(name, share, { claimRef: metadata })],
    [{ apiVersion: "v1", kind: "PersistentVolumeClaim", metadata, spec }],
  ];
}
