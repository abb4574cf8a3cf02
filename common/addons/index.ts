export type AddonName = "etcd" | "kubesphere" | "nfs" | "registry";
