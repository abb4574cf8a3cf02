/** What the NFS add-on's objects and its prover both know. */

export const CLASS = "nfs";

export const NFS_NAMESPACE = "nfs-provisioner";

export interface NfsFacts {
  provisioner: "pool" | "dynamic";
  /** The export, and how many volumes the pool has. */
  subject: string;
  volumes: number;
  image: string;
  /** The nodes of the two pods that share a claim. */
  writer: string;
  reader: string;
}
