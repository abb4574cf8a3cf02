import assert from "node:assert/strict";
import { CLUSTER } from "../../common/addons/etcd";
import { kindPath, pathOf } from "../../common/kube-object";
import { stages } from "../../components/addons/etcd";
import { deployment } from "../../components/addons/objects";
import { faultsIn, type Recorded, silentAreas } from "../contract/judge";

const get = (url: string): Recorded => ({ method: "GET", url });
const post = (object: object, url = kindPath(object as never)): Recorded => ({
  method: "POST",
  url,
  contentType: "application/json",
  body: JSON.stringify(object),
});
const patch = (url: string, change: object, contentType = "application/merge-patch+json"): Recorded => ({
  method: "PATCH",
  url,
  contentType,
  body: JSON.stringify(change),
});
const running = (container: object) => post(deployment("a", "b", { containers: [{ name: "main", ...container }] }));

const objects = stages({ size: 1, version: "3.2.13", operatorImage: "operator" }).flat();
const definition = objects.find(({ kind }) => kind === "CustomResourceDefinition") as (typeof objects)[0];
const defined = (spec: object) => post({ ...definition, spec: { ...(definition.spec as object), ...spec } });
const probe = { httpGet: { port: 8080 } };

describe("the contract with OKD 3.11's API", () => {
  it("passes what 1.11 has", () => {
    const requests = [
      running({ readinessProbe: probe }),
      get("/api/v1/namespaces/a/pods?labelSelector=app%3Da&limit=1"),
      get("/api/v1/namespaces/a/pods/b:2379/proxy/v3alpha/kv/range"),
      get("/apis/route.openshift.io/v1/namespaces/a/routes/b"),
      patch("/api/v1/persistentvolumes/a", { spec: { claimRef: null } }),
      { method: "DELETE", url: "/api/v1/namespaces/a" },
      ...[post(definition), post({ ...CLUSTER, spec: { size: 1 } }), get(pathOf(CLUSTER))],
    ];
    assert.deepEqual(faultsIn(requests), []);
  });

  const refused: [what: string, requests: Recorded[], fault: RegExp][] = [
    ["a field of 1.16", [running({ startupProbe: probe })], /field \S+containers\/0\/startupProbe is unknown/],
    ["a field of the wrong type", [running({ command: "true" })], /command must be array/],
    ["a missing field", [running({ ports: [{}] })], /required property 'containerPort'/],
    ["a field of 1.16 in a patch", [patch("/api/v1/nodes/a", { spec: { podCIDRs: [] } })], /podCIDRs is unknown/],
    ["a patch of 1.16", [patch("/api/v1/nodes/a", {}, "application/apply-patch+yaml")], /takes no application\/apply/],
    ["another kind than the path's", [post({ kind: "Secret" }, "/api/v1/namespaces")], /kind must be Namespace/],
    ["a path of 1.19", [get("/apis/networking.k8s.io/v1/ingresses")], /path is unknown/],
    ["a verb that the path lacks", [{ method: "DELETE", url: "/api/v1/namespaces" }], /does not take this verb/],
    ["a parameter of 1.15", [get("/api/v1/pods?allowWatchBookmarks=true")], /allowWatchBookmarks is unknown/],
    ["a parameter of the wrong type", [get("/api/v1/pods?limit=all")], /limit must be of the type integer/],
    ["a definition of 1.16", [post({ ...definition, apiVersion: "apiextensions.k8s.io/v1" })], /path is unknown/],
    ["a definition's field of 1.15", [defined({ preserveUnknownFields: true })], /preserveUnknownFields is unknown/],
    ["a definition under another name", [defined({ group: "other.test" })], /name must be etcdclusters\.other\.test/],
    ["a custom object with no definition", [post(CLUSTER)], /path is unknown/],
    ["a custom object of another version", [defined({ version: "v1" }), post(CLUSTER)], /path is unknown/],
    ["a custom object of another scope", [defined({ scope: "Cluster" }), post(CLUSTER)], /path is unknown/],
    [
      "a custom object's metadata of 1.14",
      [post(definition), post({ ...CLUSTER, metadata: { ...CLUSTER.metadata, managedFields: [] } })],
      /managedFields is unknown/,
    ],
  ];
  for (const [what, requests, fault] of refused) {
    it(`fails on ${what}`, () => {
      const faults = faultsIn(requests);
      assert.equal(faults.length, 1, faults.join("\n"));
      assert.match(faults[0], fault);
    });
  }

  it("names an area that has sent nothing", () =>
    assert.deepEqual(silentAreas([{ area: "login" }], ["login", "status"]), ["status"]));
});
