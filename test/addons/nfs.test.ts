import assert from "node:assert/strict";
import { kindPath, type KubeObject, pathOf } from "../../common/kube-object";
import { addonsOf } from "../../components/addons";
import { blueprint } from "../../components/distributions";
import { prover } from "../../provider/addons/nfs";
import { call, json } from "../../provider/kube/api";
import { create, find, list, patch, type Pod, remove } from "../../provider/kube/objects";
import { scenario } from "../support/scenario";
import { type Cluster, startCluster } from "./cluster";

type Claim = KubeObject & {
  metadata: { uid: string };
  spec: { volumeName?: string; claimRef?: object };
  status: { phase: string };
};

const FACTS = { provisioner: "dynamic" as const, image: "busybox", writer: "a", reader: "b" };
const VOLUMES = "/api/v1/persistentvolumes";

scenario("the NFS provisioner, on a real API server", () => {
  let cluster: Cluster;
  let timer: NodeJS.Timeout;
  let provisionerState: object = { running: {} };

  /** Stands in for the kubelets, and for the provisioner: a volume for each claim, which goes when it is released. */
  async function play() {
    const { api } = cluster;
    for (const pod of await list<Pod & KubeObject>(api, "/api/v1/pods")) {
      const path = pathOf({ ...pod, apiVersion: "v1", kind: "Pod" });
      const lasting = pod.metadata.namespace === "nfs-provisioner";
      const conditions = [{ type: "Ready", status: "running" in provisionerState ? "True" : "False" }];
      const containerStatuses = [{ name: "provisioner", state: provisionerState }];
      if (pod.metadata.deletionTimestamp) await call(api, `${path}?gracePeriodSeconds=0`, undefined, "DELETE");
      else
        await patch(api, `${path}/status`, {
          status: lasting ? { phase: "Running", conditions, containerStatuses } : { phase: "Succeeded" },
        });
    }
    for (const { metadata, spec } of await list<Claim>(api, "/api/v1/persistentvolumeclaims")) {
      if (spec.volumeName) continue;
      const { name, namespace, uid } = metadata;
      const share = { nfs: { server: "a", path: "/" }, capacity: { storage: "1Gi" }, accessModes: ["ReadWriteMany"] };
      const volume = {
        ...share,
        storageClassName: "nfs",
        persistentVolumeReclaimPolicy: "Delete",
        claimRef: { name, namespace, uid },
      };
      await call(api, VOLUMES, {
        metadata: { name: uid, annotations: { "pv.kubernetes.io/provisioned-by": "okd-lab/nfs" } },
        spec: volume,
      });
    }
    for (const { metadata, status } of await list<Claim>(api, VOLUMES)) {
      if (status.phase === "Released") await call(api, `${VOLUMES}/${metadata.name}`, undefined, "DELETE");
    }
  }

  before(async () => {
    cluster = await startCluster();
    timer = setInterval(() => play().catch(() => undefined), 500);
  });
  after(() => {
    clearInterval(timer);
    return cluster.stop();
  });

  it("is deployed, and proved by a claim of the default class", async () => {
    cluster.project.configure({ addons: { nfs: { provisioner: "dynamic", server: "files.test", path: "/" } } });
    assert.match(await cluster.project.up(), /wrote to a claim/);
  });

  it("may do what the provisioner's library needs, and read no secret", async () => {
    const needs = {
      nodes: "get list watch",
      persistentvolumes: "get list watch create delete",
      persistentvolumeclaims: "get list watch update",
      events: "create update patch",
    };
    const may = (verb: string, resource: string, group = "") =>
      cluster.allowed("nfs-provisioner:nfs-provisioner", "", verb, group, resource);
    for (const [resource, verbs] of Object.entries(needs)) {
      for (const verb of verbs.split(" ")) assert.ok(await may(verb, resource), `${verb} ${resource}`);
    }
    assert.deepEqual(
      [await may("watch", "storageclasses", "storage.k8s.io"), await may("get", "secrets")],
      [true, false],
    );
  });

  it("fails at once when its image cannot be pulled", async () => {
    provisionerState = { waiting: { reason: "ImagePullBackOff", message: "Back-off pulling image" } };
    await play();
    await assert.rejects(
      prover.bringUp(cluster.api, FACTS, () => undefined),
      /is ImagePullBackOff: Back-off/,
    );
    provisionerState = { running: {} };
  });

  it("stays while a claim uses it, and then leaves nothing", async () => {
    const { api, project } = cluster;
    const spec = { accessModes: ["ReadWriteMany"], resources: { requests: { storage: "1Mi" } } };
    const claim = {
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: { name: "mine", namespace: "default" },
      spec,
    };
    await create(api, claim);
    await assert.rejects(
      async () => prover.release?.(api, FACTS, () => undefined),
      /still holds the claims default\/mine/,
    );
    await remove(api, pathOf(claim));
    project.configure({ addons: undefined });
    await project.up();
    for (const path of [
      "/api/v1/namespaces/nfs-provisioner",
      "/apis/rbac.authorization.k8s.io/v1/clusterroles/okd-lab-nfs-provisioner",
    ]) {
      assert.equal(await find(api, path), undefined, path);
    }
    assert.deepEqual([await list(api, VOLUMES), await list(api, "/apis/storage.k8s.io/v1/storageclasses")], [[], []]);
  });

  it("has OKD's objects accepted too, with the right to each SCC", async () => {
    const { api, allowed } = cluster;
    const lab = blueprint({ addons: { nfs: { provisioner: "dynamic", registry: true }, registry: true } }, "test");
    for (const object of addonsOf(lab).flatMap(({ objects }) => objects.flat()))
      await json(api, kindPath(object), object);
    const mayUse = async (account: string, name: string) => {
      const resourceAttributes = {
        namespace: account.split(":")[0],
        verb: "use",
        group: "security.openshift.io",
        resource: "securitycontextconstraints",
        name,
      };
      const spec = { user: `system:serviceaccount:${account}`, resourceAttributes };
      return (
        await json<{ status: { allowed: boolean } }>(api, "/apis/authorization.k8s.io/v1/subjectaccessreviews", {
          spec,
        })
      ).status.allowed;
    };
    assert.ok(await allowed("nfs-provisioner", "nfs-provisioner", "create", "", "events"));
    assert.ok(await mayUse("nfs-provisioner:nfs-provisioner", "hostmount-anyuid"));
    assert.ok(await mayUse("lab-registry:registry", "privileged"));
    assert.ok(!(await mayUse("nfs-provisioner:nfs-provisioner", "privileged")));
  });
});
