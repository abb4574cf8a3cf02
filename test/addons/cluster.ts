/** A real Kubernetes 1.17 control plane on loopback. It has no scheduler and no kubelet, so no pod ever runs. */
import { openSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import execa from "execa";
import { type ApiAccess, kubeconfig } from "../../common/kubeconfig";
import { obtain } from "../../provider/cache";
import { waitFor } from "../../provider/host/wait";
import { json } from "../../provider/kube/api";
import { Project, scratchFolder } from "../support/project";
import { etcd32, kubernetes117 } from "./programs";

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/** Starts a server whose output goes to a file in `folder`, and gives the function that ends it. */
export function serve(folder: string, program: string, flags: Record<string, string | number | boolean>) {
  const log = openSync(join(folder, `${basename(program)}.log`), "a");
  const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
  const child = execa(program, args, { cwd: folder, stdio: ["ignore", log, log], reject: false });
  return async () => {
    child.kill("SIGKILL");
    await child;
  };
}

/** Makes NAME.crt and NAME.key in the folder, and gives their texts. The one named `ca` signs all others. */
export async function certify(cwd: string, name: string, subject: string, address?: string) {
  const words = [
    `openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key -out ${name}.crt`,
    `-subj ${subject}`,
    ...(name === "ca" ? [] : ["-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE"]),
    ...(address ? [`-addext subjectAltName=IP:${address}`] : []),
  ];
  await execa.command(words.join(" "), { cwd });
  const [certificate, key] = ["crt", "key"].map((end) => readFileSync(join(cwd, `${name}.${end}`), "utf8"));
  return { certificate, key };
}

async function certificates(folder: string): Promise<ApiAccess> {
  const { certificate: ca } = await certify(folder, "ca", "/CN=ca");
  await certify(folder, "server", "/CN=server", "127.0.0.1");
  return { server: "https://127.0.0.1:6443", ca, ...(await certify(folder, "admin", "/O=system:masters/CN=admin")) };
}

/** A project for Kubernetes 1.17 that runs program.ts. */
async function projectFor(api: ApiAccess) {
  const project = new Project("dev");
  // So that `lab env` looks for no client.
  project.configure({ sources: { client: project.root } });
  await project.enter();
  project.configure({ sources: undefined, distribution: "kubernetes", kubernetesVersion: "1.17" });
  project.useProgram("test/addons/program.ts");
  project.env.API_ACCESS = JSON.stringify(api);
  return project;
}

/** `beside` is other work that need not wait for the servers. */
export async function startControlPlane<T>(beside: (api: ApiAccess) => Promise<T>) {
  const folder = scratchFolder();
  const api = await certificates(folder);
  const [kubernetes, etcd] = await Promise.all([kubernetes117, etcd32].map((each) => obtain(each, console.error)));
  const [store, peer] = ["http://127.0.0.1:12379", "http://127.0.0.1:12380"];
  const servers = [
    serve(folder, join(etcd, "bin/etcd"), {
      "listen-client-urls": store,
      "advertise-client-urls": store,
      "listen-peer-urls": peer,
    }),
    serve(folder, join(kubernetes, "bin/kube-apiserver"), {
      "etcd-servers": store,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "endpoint-reconciler-type": "none",
      "insecure-port": 0,
      "tls-cert-file": "server.crt",
      "tls-private-key-file": "server.key",
      "client-ca-file": "ca.crt",
      "service-account-key-file": "server.crt",
      "service-cluster-ip-range": "10.96.0.0/16",
      "authorization-mode": "RBAC",
      "allow-privileged": true,
    }),
  ];
  const stop = async () => void (await Promise.all(servers.map((end) => end())));

  async function awaitPath(path: string, program: string) {
    const answers = () => json(api, path).then(Boolean, () => false);
    if (await waitFor(90, answers, 0.2)) return;
    await stop();
    throw new Error(`${program} did not start:\n${readFileSync(join(folder, `${program}.log`), "utf8").slice(-2000)}`);
  }

  async function startControllers() {
    await awaitPath("/api/v1/namespaces/default", "kube-apiserver");
    writeFileSync(join(folder, "kubeconfig"), kubeconfig("lab", "admin", api));
    const flags = { kubeconfig: "kubeconfig", "leader-elect": false, port: 0, "secure-port": 0, "kube-api-qps": 200 };
    const tokens = { "service-account-private-key-file": "server.key" };
    servers.push(serve(folder, join(kubernetes, "bin/kube-controller-manager"), { ...flags, ...tokens }));
    await awaitPath("/api/v1/namespaces/default/serviceaccounts/default", "kube-controller-manager");
  }

  /** `account` is `NAMESPACE:NAME`, or a name in `namespace`. The namespace "" asks about the whole cluster. */
  async function allowed(account: string, namespace: string, verb: string, group: string, resource: string) {
    const user = `system:serviceaccount:${account.includes(":") ? account : `${namespace}:${account}`}`;
    const [kind, subresource] = resource.split("/");
    const { status } = await json<{ status: { allowed: boolean } }>(
      api,
      "/apis/authorization.k8s.io/v1/subjectaccessreviews",
      { spec: { user, resourceAttributes: { namespace, verb, group, resource: kind, subresource } } },
    );
    return status.allowed;
  }

  const [made] = await Promise.all([beside(api), startControllers()]);
  return { api, folder, made, allowed, stop };
}

export async function startCluster() {
  const { made: project, ...controlPlane } = await startControlPlane(projectFor);
  return { ...controlPlane, project };
}
