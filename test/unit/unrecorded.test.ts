import execa from "execa";
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type Server } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { ApiAccess } from "../../common/kubeconfig";
import { objectClaim } from "../../provider/resources/object-claim";
import { register } from "../support/mocks";
import { scratchFolder } from "../support/project";

const NAMESPACE = "/api/v1/namespaces/etcd-operators";
const DEPLOYMENT = "/apis/apps/v1/namespaces/etcd-operators/deployments/operator";
const context = { name: "", progress() {}, tell() {}, warn() {}, exists() {} };

describe("an add-on's object that is in the cluster and not in the state", () => {
  /** What the API server has, each with the manager in its labels. */
  const objects = new Map<string, string>();
  let server: Server;
  let api: ApiAccess;

  before(async () => {
    const folder = scratchFolder();
    const request = "req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=api";
    await execa("openssl", [...request.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], { cwd: folder });
    const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(folder, name), "utf8"));
    server = createServer({ key, cert }, ({ url = "", method }, response) => {
      response.statusCode = objects.has(url) ? 200 : 404;
      response.end(JSON.stringify({ metadata: { labels: { "app.kubernetes.io/managed-by": objects.get(url) } } }));
      if (method === "DELETE") objects.delete(url);
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    api = { server: `https://127.0.0.1:${(server.address() as AddressInfo).port}`, ca: cert } as ApiAccess;
  });
  beforeEach(() => objects.clear());
  after(() => server.close().closeAllConnections());

  /** One run claims the namespace and is killed after `meanwhile`. Says whether the next run leaves the namespace. */
  async function survives(meanwhile: () => unknown, unrecorded = [[NAMESPACE], [DEPLOYMENT]]) {
    const first = { api, made: "", unrecorded: [[NAMESPACE], [DEPLOYMENT]] };
    const { outputs } = (await objectClaim.create(first, context)) ?? {};
    meanwhile();
    await objectClaim.update?.("", { ...first, ...outputs }, { ...first, unrecorded }, context);
    return objects.has(NAMESPACE);
  }

  it("is removed if a killed run has made it", async () =>
    assert.equal(await survives(() => objects.set(NAMESPACE, "pulumi")), false));

  it("stays if it was there before the add-on, even as another Pulumi program's", async () => {
    objects.set(NAMESPACE, "pulumi");
    assert.equal(await survives(() => undefined), true);
  });

  it("stays if someone else has made it since", async () =>
    assert.equal(await survives(() => objects.set(NAMESPACE, "helm")), true));

  it("stays if a later stage is there too, as after pulumi state delete", async () =>
    assert.equal(await survives(() => objects.set(NAMESPACE, "pulumi").set(DEPLOYMENT, "pulumi")), true));

  it("stays once the state has it", async () =>
    assert.equal(await survives(() => objects.set(NAMESPACE, "pulumi"), []), true));

  it("is claimed before it is made", async () => {
    const { found, nameOf } = await register({ addons: { etcd: true } });
    assert.ok((found.get("lab-addon-etcd-objects")?.inputs.unrecorded as string[][])[0].includes(NAMESPACE));
    const { dependsOn } = found.get("lab-addon-etcd-etcd-operators")?.options ?? {};
    assert.deepEqual((dependsOn as unknown[]).map(nameOf), ["lab-addon-etcd-objects"]);
  });
});
