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

function storageClass(provisioner: string, more: object = {}): KubeObject {
  const annotations = { "storageclass.kubernetes.io/is-default-class": "true" };
  return {
    apiVersion: "storage.k8s.io/v1",
    kind: "StorageClass",
    metadata: { name: CLASS, annotations },
    provisioner,
    ...more,
  };
}

function volume(name: string, nfs: Share, more: object): KubeObject {
  const accessModes = ["ReadWriteOnce", "ReadWriteMany", "ReadOnlyMany"];
  // Recycle would need an image.
  const spec = { capacity: SIZE, accessModes, persistentVolumeReclaimPolicy: "Retain", nfs, ...more };
  return { apiVersion: "v1", kind: "PersistentVolume", metadata: { name }, spec };
}

/** By each volume's name. */
export function pool(shares: [string, Share][]): KubeObject[][] {
  const volumes = shares.map(([name, share]) => volume(name, share, { storageClassName: CLASS }));
  return [[storageClass("kubernetes.io/no-provisioner")], volumes];
}

export function dynamic(share: Share, hasSccs = false): KubeObject[][] {
  const provisioner = "okd-lab/nfs";
  const user = account(NFS_NAMESPACE, NFS_NAMESPACE);
  const read = ["get", "list", "watch"];
  const core = (resources: string[], verbs: string[]): Parameters<typeof grant>[3][number] => ({
    apiGroups: [""],
    resources,
    verbs,
  });
  const rules = [
    core(["nodes"], read),
    core(["persistentvolumes"], [...read, "create", "delete"]),
    core(["persistentvolumeclaims"], [...read, "update"]),
    core(["events"], ["create", "update", "patch"]),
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
  const container = {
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
  const spec = {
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
