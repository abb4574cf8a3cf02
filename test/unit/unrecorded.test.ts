import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import execa from "execa";
import type { Pulumi } from "../../cli/pulumi";
import { recover, revive } from "../../cli/recovery";
import { readState } from "../../cli/state";
import { ADMIN_BINDING } from "../../common/kubeconfig";
import { scratchFolder } from "../support/project";

const NAMESPACE = "/api/v1/namespaces/etcd-operators";
const BINDING = `/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/${ADMIN_BINDING}`;
const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: "etcd-operators" } };
const binding = {
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "ClusterRoleBinding",
  metadata: { name: ADMIN_BINDING },
};

describe("an up after a run was killed while the second of two Labs made its objects", () => {
  const folder = scratchFolder();
  const stops: (() => void)[] = [];

  before(() => {
    const request = "req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=api";
    return execa("openssl", [...request.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], { cwd: folder });
  });
  after(() => stops.forEach((stop) => stop()));

  /** An API server with a namespace and a binding that Pulumi has made. */
  async function cluster() {
    const objects = new Set([NAMESPACE, BINDING]);
    const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(folder, name), "utf8"));
    const server = createServer({ key, cert }, ({ url = "", method }, response) => {
      response.statusCode = objects.has(url) ? 200 : 404;
      if (method === "DELETE") objects.delete(url);
      response.end(JSON.stringify({ metadata: { labels: { "app.kubernetes.io/managed-by": "pulumi" } } }));
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    stops.push(() => server.close().closeAllConnections());
    return { objects, api: { server: `https://127.0.0.1:${(server.address() as AddressInfo).port}`, ca: cert } };
  }

  function resourcesOf(lab: string, api: object) {
    const resource = (types: string[], name: string, parent?: { urn: string }, inputs?: object) => ({
      urn: `urn:pulumi:dev::two::${types.join("$")}::${lab}${name}`,
      type: types.at(-1),
      parent: parent?.urn,
      inputs,
    });
    const [LAB, ADDON, ADMIN] = ["Lab", "Addon", "ClusterAdmin"].map((type) => `okd-lab:index:${type}`);
    const top = resource([LAB], "");
    const [addon, admin] = [resource([LAB, ADDON], "-addon-etcd", top), resource([LAB, ADMIN], "", top)];
    return {
      frame: [top, addon, admin, resource([LAB, "okd-lab:index:ControlPlane"], "-api", top, { api })],
      namespace: resource([LAB, ADDON, "kubernetes:core/v1:Namespace"], "-addon-etcd-etcd-operators", addon, namespace),
      binding: resource([LAB, ADMIN, `kubernetes:${binding.apiVersion}:ClusterRoleBinding`], "-admin", admin, binding),
    };
  }

  /** What each cluster still has afterwards. */
  async function left(backend: string) {
    const [first, second] = [await cluster(), await cluster()];
    const [one, two] = [resourcesOf("one", first.api), resourcesOf("two", second.api)];
    const deployment = {
      resources: [...one.frame, one.namespace, one.binding, ...two.frame],
      pending_operations: [{ type: "creating", resource: two.namespace }],
    };
    const state = async () => readState(JSON.stringify({ deployment }));
    const found = await recover(
      { backend: async () => backend, state, capture: async () => "" } as unknown as Pulumi,
      "dev",
    );
    assert.ok(found);
    await revive(found, () => false);
    return [[...first.objects], [...second.objects]];
  }

  it("deletes that Lab's unrecorded objects, and none of the first Lab's", async () =>
    assert.deepEqual(await left(`file://${folder}`), [[NAMESPACE, BINDING], []]));

  it("deletes nothing on a shared backend, where that run may be a teammate's", async () =>
    assert.deepEqual(await left("s3://team"), [
      [NAMESPACE, BINDING],
      [NAMESPACE, BINDING],
    ]));
});
