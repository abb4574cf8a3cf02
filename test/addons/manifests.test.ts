import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { apiPath } from "../../common/kube-object";
import { blueprint } from "../../components/distributions";
import { manifestsOf } from "../../components/manifests/planned";
import { CLUSTER_WIDE, SERVED } from "../../components/manifests/served";
import { fingerprints } from "../../components/packs/objects";
import { json } from "../../provider/kube/api";
import { find, patch } from "../../provider/kube/objects";
import { scenario } from "../support/scenario";
import { type Cluster, startCluster } from "./cluster";

const WIDGET = "{apiVersion: example.test/v1, kind: Widget, metadata: {name: one}, spec: {size: 1}}";
const DEFINITION = `
apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata: {name: widgets.example.test}
spec: {group: example.test, version: v1, scope: Namespaced, names: {kind: Widget, plural: widgets}}`;
const TEMPLATE = `
apiVersion: v1
kind: Template
metadata: {name: database}
parameters: [{name: PASSWORD, generate: expression, from: "pw[a-z]{12}"}]
objects:
  - {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: "\${PASSWORD}", other: hush-hush}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: login}, data: {url: "db://me:\${PASSWORD}@db"}}`;
const role = (version: string, verb: string) =>
  `{apiVersion: rbac.authorization.k8s.io/${version}, kind: Role, metadata: {name: reader}, rules: [{apiGroups: [""], resources: [pods], verbs: [${verb}]}]}`;
const claim = (size: string) =>
  `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: ${size}}}}}`;

scenario("manifests, on a real API server", () => {
  let cluster: Cluster;
  const up = ["pulumi", "up", "--yes", "--skip-preview", "--diff"] as const;
  const write = (...documents: string[]) =>
    writeFileSync(join(cluster.project.folder, "app.yaml"), documents.join("\n---\n"));
  const get = (path: string) =>
    find<{ metadata: { uid: string }; data: Record<string, string>; rules: { verbs: string[] }[] }>(
      cluster.api,
      path.replace("*", "namespaces/shop"),
    );
  const ROLE = "/apis/rbac.authorization.k8s.io/v1/*/roles/reader";
  const password = async () => atob(String((await get("/api/v1/*/secrets/login"))?.data.password));

  before(async () => {
    cluster = await startCluster();
    cluster.project.configure({ manifests: [{ path: join(cluster.project.folder, "app.yaml"), namespace: "shop" }] });
  });
  after(() => cluster.stop());

  it("knows the kinds that the server has", async () => {
    for (const [apiVersion, kinds] of Object.entries(SERVED["1.17"])) {
      const { resources } = await json<{
        resources: { name: string; kind: string; namespaced: boolean; verbs: string[] }[];
      }>(cluster.api, apiPath(apiVersion));
      const stored = resources.filter(
        ({ name, verbs }) => !name.includes("/") && verbs.includes("get") && verbs.includes("create"),
      );
      assert.deepEqual(stored.map(({ kind }) => kind).sort(), kinds.split(/\s+/));
      for (const { kind, namespaced } of stored)
        assert.equal(CLUSTER_WIDE.split(/\s+/).includes(kind), !namespaced, kind);
    }
  });

  it("writes nothing when the cluster lacks one object's API", async () => {
    write(role("v1", "get"), WIDGET);
    assert.match(
      await cluster.project.fails(...up),
      /No manifest was applied[^]*app\.yaml:3 has the kind Widget of example\.test\/v1/,
    );
    assert.equal(await get("/api/v1/*"), undefined);
  });

  it("makes each object after what it needs, and keeps their secrets out of the output and the state", async () => {
    write(WIDGET, TEMPLATE, role("v1beta1", "get"), claim("1Gi"), DEFINITION);
    const said = await cluster.project.succeeds(...up);
    assert.ok(await get("/apis/example.test/v1/*/widgets/one"));
    const generated = await password();
    assert.match(generated, /^pw[a-z]{12}$/);
    assert.equal((await get("/api/v1/*/configmaps/login"))?.data.url, `db://me:${generated}@db`);
    const all = said + (await cluster.project.run("pulumi", "stack", "export"));
    for (const secret of [generated, btoa(generated), "hush-hush", btoa("hush-hush")])
      assert.ok(!all.includes(secret), secret);
  });

  it("refuses a change that would replace a claim", async () => {
    write(WIDGET, TEMPLATE, role("v1beta1", "get"), claim("2Gi"), DEFINITION);
    const before = await get("/api/v1/*/persistentvolumeclaims/data");
    assert.match(await cluster.project.fails(...up), /spec of shop\/PersistentVolumeClaim\/data would change/);
    assert.deepEqual(await get("/api/v1/*/persistentvolumeclaims/data"), before);
  });

  it("edits an object in place, also under another version of its API, and removes what is gone", async () => {
    const [before, generated] = [await get(ROLE), await password()];
    write(TEMPLATE, role("v1", "list"), DEFINITION);
    await cluster.project.up();
    const after = await get(ROLE);
    assert.deepEqual([after?.metadata.uid, after?.rules[0].verbs], [before?.metadata.uid, ["list"]]);
    assert.equal(await password(), generated);
    assert.equal(await get("/apis/example.test/v1/*/widgets/one"), undefined);
    assert.deepEqual(await cluster.project.changes(), []);
  });

  describe("in a copy of a packed lab", () => {
    const service = (spec: string) => `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {${spec}}}`;
    const PORT = "ports: [{port: 80}]";
    const CLAIM = "/api/v1/*/persistentvolumeclaims/data";

    it("takes the objects over as they are, with no secret in the state", async () => {
      write(TEMPLATE, role("v1", "list"), claim("1Gi"), service(PORT), DEFINITION);
      await cluster.project.up();
      await patch(cluster.api, ROLE.replace("*", "namespaces/shop"), { rules: [] });
      const manifests = [{ path: join(cluster.project.folder, "app.yaml"), namespace: "shop" }];
      const packed = manifestsOf(
        blueprint({ distribution: "kubernetes", kubernetesVersion: "1.17", manifests }, "test"),
      );
      cluster.project.env.PACKED = JSON.stringify(fingerprints(packed.manifests.map(({ object }) => object)));
      await cluster.project.run("pulumi", "state", "delete", "--all", "--yes");

      const all = () => Promise.all([ROLE, CLAIM, "/api/v1/*/secrets/login"].map(get));
      const before = await all();
      const said = (await cluster.project.succeeds(...up)) + (await cluster.project.run("pulumi", "stack", "export"));
      assert.deepEqual(await all(), before);
      for (const secret of [await password(), "hush-hush"]) assert.ok(!said.includes(secret), secret);
    });

    it("follows edits, makes anew what cannot be edited, and removes what is gone", async () => {
      const before = await get(CLAIM);
      write(
        TEMPLATE.replace(", other: hush-hush", ""),
        role("v1", "get"),
        claim("1Gi"),
        service(`${PORT}, clusterIP: None`),
      );
      await cluster.project.up();
      assert.deepEqual(Object.keys((await get("/api/v1/*/secrets/login"))?.data ?? {}), ["password"]);
      assert.deepEqual([(await get(ROLE))?.rules[0].verbs, await get(CLAIM)], [["get"], before]);
      assert.match(JSON.stringify(await get("/api/v1/*/services/web")), /"clusterIP":"None"/);
      assert.equal(await get("/apis/example.test/v1/*/widgets"), undefined);
    });
  });
});
