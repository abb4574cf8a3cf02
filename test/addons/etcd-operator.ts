/** Stands in for the etcd operator, with its account, and for the kubelet. The members are real etcd processes. */
import execa from "execa";
import { CLUSTER, ETCD_NAMESPACE, OPERATOR } from "../../common/addons/etcd";
import { pathOf } from "../../common/kube-object";
import type { ApiAccess } from "../../common/kubeconfig";
import { pause } from "../../provider/host/wait";
import { json } from "../../provider/kube/api";
import { create, find, isReady, list, patch, type Pod } from "../../provider/kube/objects";
import { scratchFolder } from "../support/project";
import { serve } from "./cluster";

export const PODS = `/api/v1/namespaces/${ETCD_NAMESPACE}/pods`;
export const READY = { phase: "Running", conditions: [{ type: "Ready", status: "True" }], containerStatuses: null };
export const UNPULLABLE = {
  phase: "Pending",
  conditions: null,
  containerStatuses: [{ name: "etcd", state: { waiting: { reason: "ImagePullBackOff", message: "no such image" } } }],
};
/** The pod proxy refuses 127.0.0.0/8, so these are added to the loopback of the tier's own namespace. */
export const ADDRESSES = ["10.128.0.1", "10.128.0.2", "10.128.0.3"];

export interface EtcdCluster {
  metadata: { uid: string };
  spec: { repository: string; version: string };
  status?: object;
}

export class StandIn {
  /** What befalls each new EtcdCluster. */
  fault?: "fails" | "unpullable" | "split";
  members: { name: string; kill(): Promise<void> }[] = [];
  private running = true;
  private loop?: Promise<void>;
  private readonly account;

  constructor(
    private readonly api: ApiAccess,
    private readonly etcd: string,
  ) {
    this.account = { ...api, headers: { "Impersonate-User": `system:serviceaccount:${ETCD_NAMESPACE}:${OPERATOR}` } };
  }

  async start() {
    for (const address of ADDRESSES) await execa("ip", ["address", "replace", `${address}/32`, "dev", "lo"]);
    this.loop = (async () => {
      for (; this.running; await pause(0.3)) await this.step().catch((error) => console.error(`stand-in: ${error}`));
    })();
  }

  async stop() {
    this.running = false;
    await this.loop;
    await Promise.all(this.members.map(({ kill }) => kill()));
  }

  setStatus(pod: string, status: object) {
    return patch(this.api, `${PODS}/${pod}/status`, { status });
  }

  /** As a restart of their VMs does. The EtcdCluster's status stays as it was. */
  async end(members = this.members) {
    for (const { name, kill } of members) {
      await kill();
      await this.setStatus(name, { phase: "Failed", conditions: null });
    }
  }

  private async step() {
    const [operator] = await list<Pod>(this.api, `${PODS}?labelSelector=app=${OPERATOR}`);
    if (!operator) return;
    if (!operator.status?.conditions && !operator.status?.containerStatuses) {
      return this.setStatus(operator.metadata.name, READY);
    }
    const cluster = isReady(operator) && (await find<EtcdCluster>(this.api, pathOf(CLUSTER)));
    if (cluster && !cluster.status) await this.build(cluster);
  }

  /** The whole object, with what upstream's Go types add to it. */
  private async report(status: object) {
    const now = await json<{ spec: { pod: object } }>(this.account, pathOf(CLUSTER));
    const spec = { ...now.spec, pod: { ...now.spec.pod, resources: {} } };
    await json(this.account, pathOf(CLUSTER), { ...now, spec, status }, "PUT");
  }

  private async build({ metadata: { uid }, spec }: EtcdCluster) {
    await Promise.all(this.members.map(({ kill }) => kill()));
    if (this.fault === "fails") return this.report({ phase: "Failed", reason: "cluster failed to be created" });
    const { apiVersion, kind, metadata } = CLUSTER;
    const owned = (name: string) => ({
      name,
      namespace: ETCD_NAMESPACE,
      labels: { app: "etcd", etcd_cluster: metadata.name },
      ownerReferences: [{ apiVersion, kind, name: metadata.name, uid }],
    });
    const client = { metadata: owned(`${metadata.name}-client`), spec: { ports: [{ port: 2379 }] } };
    await create(this.account, { apiVersion: "v1", kind: "Service", ...client });

    const folder = scratchFolder();
    const peers = ADDRESSES.map((address, at) => `${metadata.name}-${uid.slice(0, 8)}${at}=http://${address}:2380`);
    const containers = [{ name: "etcd", image: `${spec.repository}:v${spec.version}` }];
    this.members = [];
    for (const [at, podIP] of ADDRESSES.entries()) {
      const [name, peer] = peers[at].split("=");
      const pod = { metadata: owned(name), spec: { containers, automountServiceAccountToken: false } };
      await create(this.account, { apiVersion: "v1", kind: "Pod", ...pod });
      await this.report({ phase: "Running", size: at + 1 });
      if (this.fault === "unpullable") return this.setStatus(name, UNPULLABLE);
      const kill = serve(folder, this.etcd, {
        name,
        "listen-client-urls": `http://${podIP}:2379`,
        "advertise-client-urls": `http://${podIP}:2379`,
        "listen-peer-urls": peer,
        "initial-advertise-peer-urls": peer,
        "initial-cluster": this.fault === "split" ? peers[at] : peers.join(),
      });
      this.members.push({ name, kill });
      await this.setStatus(name, { ...READY, podIP });
    }
  }
}
