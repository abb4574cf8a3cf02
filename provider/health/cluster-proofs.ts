/** The proofs of the cluster itself, for `lab verify`. Each gives a sentence, or throws. */
import { LabError, messageOf } from "../../common/errors";
import type { ApiAccess } from "../../common/kubeconfig";
import type { Node } from "../../common/node";
import { eventually } from "../host/wait";
import { clusterNodes } from "../kube/api";
import { awaitPod, create, runPod, startPod } from "../kube/objects";
import { probe } from "../kube/probe";

export const SCRATCH = "okd-lab-verify";

const web = (node: Node): string => `web-${node.name}`.slice(0, 63);

export async function nodesReady(api: ApiAccess, nodes: Node[]): Promise<string> {
  const found = await clusterNodes(api);
  const unready = nodes.filter(({ fqdn }) => !found.get(fqdn)).map(({ name }) => name);
  if (unready.length) throw new LabError(`Not Ready: ${unready.join(", ")}.`);
  return `All ${nodes.length} are Ready.`;
}

/** Starts a server on each node, which answers with that node's name, behind a Service. Gives the pods' addresses. */
export function startServers(api: ApiAccess, nodes: Node[], image: string): Promise<string[]> {
  return Promise.all(
    nodes.map(async (node) => {
      const name = web(node);
      const command = ["sh", "-c", `echo ${node.name} >/tmp/index.html && exec httpd -f -p 8080 -h /tmp`];
      await startPod(api, SCRATCH, name, { image, command }, { nodeName: node.fqdn });
      const spec = { selector: { app: name }, ports: [{ port: 80, targetPort: 8080 }] };
      await create(api, { apiVersion: "v1", kind: "Service", metadata: { name, namespace: SCRATCH }, spec });
      return (await awaitPod(api, SCRATCH, `app=${name}`)).status?.podIP ?? "";
    }),
  );
}

/** A pod on each node asks the next node's server: at its address where those are given, or else by its Service's name. */
export async function askServers(api: ApiAccess, nodes: Node[], image: string, addresses?: string[]): Promise<void> {
  const ask = (node: Node, index: number): Promise<void> => {
    const next = (index + 1) % nodes.length;
    const to = nodes[next] ?? node;
    const url = `http://${addresses ? `${addresses[next]}:8080` : `${web(to)}.${SCRATCH}.svc.cluster.local`}/`;
    // A new Service takes a while to reach every node. BusyBox's own timeout option crashes some of its builds.
    const script = `for try in $(seq 20); do said=$(wget -qO- ${url} 2>&1 & pid=$!; (sleep 8; kill $pid) >/dev/null 2>&1 & wait $pid)
      [ "$said" != ${to.name} ] || exit 0; sleep 2; done; echo "A pod on ${node.name} gets no answer from ${url} on ${to.name}: $said"; exit 1`;
    const name = `${addresses ? "address" : "name"}-${index}`;
    return runPod(api, SCRATCH, name, { image, command: ["sh", "-c", script] }, { nodeName: node.fqdn });
  };
  await Promise.all(nodes.map(ask));
}

/** Through the router on this node, to that node's server. */
export async function route(api: ApiAccess, router: Node, routeDomain: string): Promise<string> {
  const host = `${SCRATCH}.${routeDomain}`;
  // OKD's schema calls the weight and the status required.
  const spec = { host, to: { kind: "Service", name: web(router), weight: 100 } };
  await create(api, {
    apiVersion: "route.openshift.io/v1",
    kind: "Route",
    metadata: { name: "web", namespace: SCRATCH },
    spec,
    status: { ingress: [] },
  });
  await eventually(120, async () => {
    const said = await probe(`http://${host}/`, router.address, api.tunnel).then(({ body }) => body, messageOf);
    if (said.trim() !== router.name) throw new LabError(`http://${host} does not reach its pod: ${said.slice(0, 100)}`);
  });
  return `http://${host} reaches its pod.`;
}
