/**
 * Makes a real control plane look like an installed OKD, at the lab's own addresses. OpenShift's two kinds are custom
 * resources here. The kubelets and the router are played, and talk to the real API server, so the front records none of that.
 */
import { once } from "node:events";
import { createServer as createPlain, type RequestListener, type Server } from "node:http";
import { createServer as createSecure } from "node:https";
import type { TLSSocket } from "node:tls";
import execa from "execa";
import { ETCD_NAMESPACE } from "../../common/addons/etcd";
import { type KubeObject, namespace, pathOf, pluralOf } from "../../common/kube-object";
import { deployment } from "../../components/addons/objects";
import { masterOf, membersOf, type Plan } from "../../components/config/plan";
import { eventually, pause } from "../../provider/host/wait";
import { call } from "../../provider/kube/api";
import { create, isReady, list, patch, type Pod } from "../../provider/kube/objects";
import { certify, startControlPlane } from "./cluster";
import { READY } from "./etcd-operator";
import { Front } from "./okd-front";

export type Okd = Awaited<ReturnType<typeof startOkd>>;
export const BOOT_ID = "the-present-boot";
export const CRASH_LOG = "open /registry/docker: no space left on device";

const CONTAINERS = [{ name: "main", image: "stand-in" }];
const named = (apiVersion: string, kind: string) => (namespace: string, name: string) => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
});
export const config = named("apps.openshift.io/v1", "DeploymentConfig");
export const route = named("route.openshift.io/v1", "Route");
export const pod = named("v1", "Pod");

export function definitionOf({ apiVersion, kind }: KubeObject, scope = "Namespaced"): KubeObject {
  const [[group, version], plural] = [apiVersion.split("/"), pluralOf(kind)];
  const spec = { group, version, scope, names: { kind, plural } };
  const metadata = { name: `${plural}.${group}` };
  return { apiVersion: "apiextensions.k8s.io/v1beta1", kind: "CustomResourceDefinition", metadata, spec };
}

/** What the installer leaves behind. */
function installed(plan: Plan): KubeObject[] {
  const routeTo = (space: string, name: string, host: string) => ({
    ...route(space, name),
    spec: { host: `${host}.apps.${plan.domain}`, to: { name }, tls: { termination: "passthrough" } },
  });
  const hosted = ["router", "docker-registry"].flatMap((name) => {
    const labels = { deploymentconfig: name };
    const spec = { nodeName: masterOf(plan).fqdn, containers: CONTAINERS };
    return [
      { ...config("default", name), spec: { replicas: 1, selector: labels }, status: { latestVersion: 1 } },
      { apiVersion: "v1", kind: "Pod", metadata: { name: `${name}-1-a`, namespace: "default", labels }, spec },
    ];
  });
  return [
    ...[definitionOf(config("", "")), definitionOf(route("", ""))],
    ...membersOf(plan).map(({ fqdn }) => ({ apiVersion: "v1", kind: "Node", metadata: { name: fqdn } })),
    ...["openshift-web-console", "openshift-console"].map(namespace),
    deployment("webconsole", "openshift-web-console", { containers: CONTAINERS }),
    deployment("console", "openshift-console", { containers: CONTAINERS }),
    ...hosted,
    routeTo("default", "docker-registry", "docker-registry-default"),
    routeTo("openshift-console", "console", "console"),
  ];
}

export async function startOkd(plan: Plan) {
  const master = masterOf(plan).address;
  for (const { address } of plan.nodes) await execa("ip", ["address", "replace", `${address}/32`, "dev", "lo"]);
  const { api: real, folder, stop: stopControlPlane } = await startControlPlane(async () => undefined);
  const own = await certify(folder, "master", "/CN=master", master);
  const front = new Front(real, own);
  front.consoleAt = plan.nodes.map(({ address }) => address);
  /** The pods whose status the test sets itself, and the Routes' Services that the router gives its error page for. */
  const [held, deadServices] = [new Set<string>(), new Set<string>()];

  async function playKubelets() {
    const now = new Date().toISOString();
    for (const { fqdn, address } of membersOf(plan)) {
      const status = {
        conditions: [{ type: "Ready", status: "True", lastHeartbeatTime: now }],
        nodeInfo: { bootID: BOOT_ID },
        addresses: [{ type: "InternalIP", address }],
        daemonEndpoints: { kubeletEndpoint: { Port: 10250 } },
      };
      await patch(real, `/api/v1/nodes/${fqdn}/status`, { status });
    }
    for (const each of await list<Pod & KubeObject & { spec: object }>(real, "/api/v1/pods")) {
      const { name, namespace, deletionTimestamp } = each.metadata;
      const path = pathOf(pod(String(namespace), name));
      // The proofs' pods run one command and end, all but the web servers.
      const ends = String(namespace).startsWith("okd-lab-verify") && !name.startsWith("web-");
      if (namespace === ETCD_NAMESPACE || held.has(name)) continue;
      if (deletionTimestamp) await call(real, `${path}?gracePeriodSeconds=0`, undefined, "DELETE");
      else if (!isReady(each)) await patch(real, `${path}/status`, { status: ends ? { phase: "Succeeded" } : READY });
    }
  }

  /** The real controller takes ten seconds over a namespace. Of its content only a claim would trouble the next one. */
  async function hastenNamespaces() {
    for (const space of await list<KubeObject & Pod>(real, "/api/v1/namespaces")) {
      if (!space.metadata.deletionTimestamp) continue;
      const path = pathOf(namespace(space.metadata.name));
      const claims = `${path}/persistentvolumeclaims`;
      if ((await list(real, claims)).length) await call(real, claims, undefined, "DELETE");
      else await call(real, `${path}/finalize`, { ...space, spec: { finalizers: [] } }, "PUT");
    }
  }

  /** Over TLS it goes by the server name, as a router must. A Service `web-NODE` answers with that node's name. */
  const routing: RequestListener = async (request, response) => {
    const host = (request.socket as TLSSocket).encrypted
      ? (request.socket as TLSSocket).servername
      : request.headers.host;
    const routes = await list<{ spec: { host: string; to: { name: string } } }>(
      real,
      "/apis/route.openshift.io/v1/routes",
    );
    const service = routes.find(({ spec }) => spec.host === host)?.spec.to.name;
    response.writeHead(service && !deadServices.has(service) ? 200 : 503).end(service?.replace(/^web-/, ""));
  };
  const tls = { cert: own.certificate, key: own.key };
  const routers = { 80: createPlain(routing), 443: createSecure(tls, routing) };
  const logs = createSecure(tls, (_request, response) => response.end(`${CRASH_LOG}\n`));
  const close = (server: Server) => server.close().closeAllConnections();
  const router = {
    stop: () => Object.values(routers).forEach(close),
    async start(address = (plan.nodes.find(({ role }) => role === "infra") ?? masterOf(plan)).address) {
      for (const [port, server] of Object.entries(routers))
        if (!server.listening) await once(server.listen(Number(port), address), "listening");
    },
  };

  // A definition takes a moment before its kind is served.
  for (const object of installed(plan)) await eventually(30, () => create(real, object));
  await Promise.all([front.start(), router.start(), once(logs.listen(10250), "listening"), playKubelets()]);
  let running = true;
  const kubelets = (async () => {
    // An object may go between its listing and its patch.
    for (; running; await pause(0.4))
      await playKubelets()
        .then(hastenNamespaces)
        .catch(() => undefined);
  })();

  return {
    ...{ real, folder, front, router, held, deadServices },
    /** The lab's own way in, through the front. */
    api: { ...real, server: `https://${master}:8443` },
    async stop() {
      running = false;
      await kubelets;
      front.stop();
      router.stop();
      close(logs);
      await stopControlPlane();
    },
  };
}
