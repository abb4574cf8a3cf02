/** Plays a node's kubelet, KubeSphere's installer, Helm's client and the console, for a real API server. */
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo, Server } from "node:net";
import { setTimeout } from "node:timers/promises";
import execa from "execa";
import { type KubeObject, namespace } from "../../common/kube-object";
import type { ApiAccess } from "../../common/kubeconfig";
import { deployment } from "../../components/addons/objects";
import { call, json } from "../../provider/kube/api";
import { create, find, list, patch, type Pod } from "../../provider/kube/objects";
import { BEGUN, FINISHED, STALE } from "./kubesphere-logs";

export const SYSTEM = "kubesphere-system";
export const RECORDS = "/api/v1/namespaces/kube-system/configmaps?labelSelector=NAME%3Dks-openldap";
/** Endpoints may not name loopback's own range. The tier has a network namespace to itself. */
const POD_IP = "10.244.0.2";

type Placed = Pod & {
  metadata: { namespace: string; labels?: Record<string, string> };
  spec: { nodeName?: string; serviceAccountName: string; containers: { image: string; command?: string[] }[] };
};

async function listen(server: Server, host: string) {
  await once(server.listen(0, host), "listening");
  return (server.address() as AddressInfo).port;
}

export function record(api: ApiAccess, version: number, STATUS: string, NAME = "ks-openldap") {
  const labels = { OWNER: "TILLER", NAME, STATUS, VERSION: String(version) };
  const metadata = { name: `${NAME}.v${version}`, namespace: "kube-system", labels };
  return create(api, { apiVersion: "v1", kind: "ConfigMap", metadata });
}

export function definition(plural: string, group: string, kind: string, scope = "Namespaced"): KubeObject {
  return {
    apiVersion: "apiextensions.k8s.io/v1beta1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: { group, version: "v1alpha1", scope, names: { plural, kind } },
  };
}

export async function startStandIn(api: ApiAccess) {
  const logs = new Map<string, string>();
  const state = {
    /** What the next runs of the installer print, in place of their work. */
    script: [] as string[],
    runs: 0,
    /** The account and command of each one-off pod. */
    commands: [] as string[],
    consoleStatus: 302,
  };
  await execa("ip", ["address", "add", `${POD_IP}/32`, "dev", "lo"]);
  const web = createServer((_request, response) => response.writeHead(state.consoleStatus).end());
  const kubelet = createTlsServer({ cert: api.certificate, key: api.key }, ({ url = "" }, response) => {
    const log = logs.get(/^\/containerLogs\/kubesphere-system\/([^/]+)\/installer\b/.exec(url)?.[1] ?? "");
    response.writeHead(log === undefined ? 404 : 200).end(log);
  });
  const [targetPort, Port] = [await listen(web, POD_IP), await listen(kubelet, "127.0.0.1")];
  const status = {
    addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
    daemonEndpoints: { kubeletEndpoint: { Port } },
  };
  await create(api, { apiVersion: "v1", kind: "Node", metadata: { name: "stand-in" }, status });

  async function install() {
    if ((await list(api, RECORDS)).length) return STALE;
    await record(api, 1, "DEPLOYED");
    if (await find(api, `/api/v1/namespaces/${SYSTEM}/services/ks-console`)) return FINISHED;
    for (const part of ["controls", "monitoring"]) await create(api, namespace(`kubesphere-${part}-system`));
    for (const part of ["account", "apigateway", "apiserver", "console", "controller-manager"]) {
      await create(api, deployment(`ks-${part}`, SYSTEM, { containers: [{ name: "main", image: part }] }));
    }
    const spec = { selector: { app: "ks-console" }, ports: [{ name: "nginx", port: 80, targetPort }] };
    await create(api, { apiVersion: "v1", kind: "Service", metadata: { name: "ks-console", namespace: SYSTEM }, spec });
    return FINISHED;
  }

  async function tend({ metadata, spec, status }: Placed) {
    const path = `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;
    const { image, command = [] } = spec.containers[0];
    if (metadata.deletionTimestamp) return call(api, `${path}?gracePeriodSeconds=0`, undefined, "DELETE");
    if (!spec.nodeName) return call(api, `${path}/binding`, { metadata, target: { name: "stand-in" } });
    const report = (more: object) => patch(api, `${path}/status`, { status: { podIP: POD_IP, ...more } });
    const ready = { phase: "Running", conditions: [{ type: "Ready", status: "True" }] };
    // After a late heartbeat the node controller marks every pod as not ready.
    if (status?.podIP)
      return status.conditions?.some((each) => each.type === "Ready" && each.status !== "True") && report(ready);
    if (image === "absent") {
      const waiting = { reason: "ImagePullBackOff", message: 'Back-off pulling image "absent"' };
      return report({ containerStatuses: [{ name: "main", state: { waiting } }] });
    }
    if (command[0] === "helm") {
      state.commands.push(`${spec.serviceAccountName}: ${command.join(" ")}`);
      await json(api, RECORDS.replace("ks-openldap", command[3]), undefined, "DELETE");
      return report({ phase: "Succeeded" });
    }
    if (metadata.labels?.app === "ks-install") {
      state.runs++;
      logs.set(metadata.name, state.script.shift() ?? (await install()));
    }
    return report(ready);
  }

  let running = true;
  const loop = (async () => {
    for (let beat = 0; running; await setTimeout(200)) {
      if (beat++ % 20 === 0) {
        const conditions = [{ type: "Ready", status: "True", lastHeartbeatTime: new Date().toISOString() }];
        await patch(api, "/api/v1/nodes/stand-in/status", { status: { conditions } });
      }
      for (const pod of await list<Placed>(api, "/api/v1/pods")) await tend(pod).catch(console.error);
    }
  })();

  return Object.assign(state, {
    /** Replaces what every installer has printed so far. */
    print(log = BEGUN) {
      for (const name of logs.keys()) logs.set(name, log);
    },
    async stop() {
      running = false;
      await loop;
      for (const server of [web, kubelet]) server.close().closeAllConnections();
      await execa("ip", ["address", "del", `${POD_IP}/32`, "dev", "lo"]);
    },
  });
}
