import type { core } from "@pulumi/kubernetes/types/output";
import { CLASS, NFS_NAMESPACE, type NfsFacts } from "../../common/addons/nfs";
import { LabError } from "../../common/errors";
import type { ApiAccess } from "../../common/kubeconfig";
import { eventually, type Progress } from "../host/wait";
import { awaitPod, create, find, list, patch, runPod } from "../kube/objects";
import { withNamespace } from "../kube/scratch";
import type { Prover } from "./prover";

const VOLUMES = "/api/v1/persistentvolumes";
const SCRATCH = "okd-lab-verify-nfs";

async function volumesOfClass(api: ApiAccess): Promise<core.v1.PersistentVolume[]> {
  return (await list<core.v1.PersistentVolume>(api, VOLUMES)).filter(({ spec }) => spec.storageClassName === CLASS);
}

async function freeVolumes(api: ApiAccess): Promise<number> {
  return (await volumesOfClass(api)).filter(({ spec }) => !spec.claimRef).length;
}

/** Gives back to the pool what a proof has used. Its pods leave nothing in a volume. */
async function giveBack(api: ApiAccess): Promise<void> {
  for (const { metadata, spec } of await volumesOfClass(api)) {
    if (spec.claimRef?.namespace !== SCRATCH || spec.persistentVolumeReclaimPolicy !== "Retain") continue;
    await patch(api, `${VOLUMES}/${metadata.name}`, { spec: { claimRef: null } });
  }
}

async function shareClaim(api: ApiAccess, { image, writer, reader }: NfsFacts, progress: Progress): Promise<void> {
  // The claim names no class, which proves that ours is the default.
  const spec = { accessModes: ["ReadWriteMany"], resources: { requests: { storage: "1Mi" } } };
  const metadata = { name: "proof", namespace: SCRATCH };
  await create(api, { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata, spec });
  progress("Waiting for a claim to be bound");
  await eventually(120, async () => {
    const claim = await find<core.v1.PersistentVolumeClaim>(
      api,
      `/api/v1/namespaces/${SCRATCH}/persistentvolumeclaims/proof`,
    );
    if (claim?.status?.phase === "Bound") return;
    throw new LabError(
      `A claim of the class ${claim?.spec.storageClassName} is not bound after 2 minutes. See the cluster's events.`,
    );
  });
  const volumes = [{ name: "data", persistentVolumeClaim: { claimName: "proof" } }];
  const use = (name: string, nodeName: string, script: string): Promise<void> => {
    progress(`Running the ${name} on ${nodeName}`);
    const container = { image, command: ["sh", "-ec", script], volumeMounts: [{ name: "data", mountPath: "/data" }] };
    return runPod(api, SCRATCH, name, container, { nodeName, volumes });
  };
  const word = Date.now();
  await use("writer", writer, `echo ${word} >/data/.proof`);
  await use("reader", reader, `read -r word </data/.proof; rm /data/.proof; [ "$word" = ${word} ]`);
}

export const prover: Prover<NfsFacts> = {
  refusals(olds, news) {
    const moved = olds.subject !== news.subject || olds.provisioner !== news.provisioner;
    if (!moved && news.volumes >= olds.volumes) return [];
    return [
      "addons.nfs has another export, provisioner or fewer volumes, which would take volumes from their claims. " +
        "Turn addons.nfs off, run up, and then turn it on again.",
    ];
  },

  async check(api, { provisioner }) {
    if (!(await find(api, `/apis/storage.k8s.io/v1/storageclasses/${CLASS}`)))
      throw new LabError(`The StorageClass ${CLASS} is gone.`);
    if (provisioner === "pool") return `${await freeVolumes(api)} of the pool's volumes are free.`;
    await awaitPod(api, NFS_NAMESPACE, `app=${NFS_NAMESPACE}`, undefined, 0);
    return "The provisioner runs.";
  },

  async bringUp(api, facts, progress) {
    if (facts.provisioner === "dynamic") await awaitPod(api, NFS_NAMESPACE, `app=${NFS_NAMESPACE}`);
    return prover.prove(api, facts, progress);
  },

  async prove(api, facts, progress) {
    await giveBack(api);
    const state = await prover.check(api, facts);
    if (facts.provisioner === "pool" && !(await freeVolumes(api)))
      return `${state} So no claim was tried: raise addons.nfs.volumes.`;
    await withNamespace(api, SCRATCH, () => shareClaim(api, facts, progress)).finally(() => giveBack(api));
    return `A pod on ${facts.writer} wrote to a claim, and one on ${facts.reader} read it.`;
  },

  async release(api, { provisioner }, progress) {
    const claims = await list<core.v1.PersistentVolumeClaim>(api, "/api/v1/persistentvolumeclaims");
    const kept = claims.filter(({ metadata, spec }) => spec.storageClassName === CLASS && !metadata.deletionTimestamp);
    if (kept.length) {
      const names = kept.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`).join(", ");
      throw new LabError(
        `addons.nfs still holds the claims ${names}, so it was not removed. Delete them, or turn it on again.`,
      );
    }
    // The provisioner needs its class to delete a volume.
    progress("Waiting for volumes to be given up");
    await eventually(120, async () => {
      const volumes = await volumesOfClass(api);
      const left = volumes.filter(({ status }) => provisioner === "dynamic" || status?.phase === "Bound");
      const names = left.map(({ metadata }) => metadata.name).join(", ");
      if (left.length) throw new LabError(`The volumes ${names} are still there. Delete them.`);
    });
  },
};
