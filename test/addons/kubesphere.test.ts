import assert from "node:assert/strict";
import type { KubeSphereFacts } from "../../common/addons/kubesphere";
import { type KubeObject, namespace } from "../../common/kube-object";
import { prover } from "../../provider/addons/kubesphere/prover";
import { eventually } from "../../provider/host/wait";
import { json } from "../../provider/kube/api";
import { create, find, list, patch, remove, startPod } from "../../provider/kube/objects";
import { scenario } from "../support/scenario";
import { type Cluster, startCluster } from "./cluster";
import { BEGUN, failedWith, FINISHED, STALE } from "./kubesphere-logs";
import { definition, record, RECORDS, startStandIn, SYSTEM } from "./kubesphere-stand-in";

const RBAC = "rbac.authorization.k8s.io";
const PURGE = "ks-installer: helm delete --purge ks-openldap";
const FACTS: KubeSphereFacts = {
  image: "registry.test:5000/kubesphere/ks-installer:v2.1.1",
  attempts: 2,
  console: "http://console.test",
  patienceSeconds: 60,
};

scenario("KubeSphere, with a stand-in for its images", () => {
  let cluster: Cluster;
  let standIn: Awaited<ReturnType<typeof startStandIn>>;
  const names = async (path: string) => (await list<KubeObject>(cluster.api, path)).map((each) => each.metadata.name);
  const settle = (facts: Partial<KubeSphereFacts> = {}, progress: (line: string) => void = () => undefined) =>
    prover.bringUp(cluster.api, { ...FACTS, ...facts }, progress);
  const setHistory = async (...states: string[]) => {
    await json(cluster.api, RECORDS, undefined, "DELETE");
    for (const [index, state] of states.entries()) await record(cluster.api, index + 1, state);
  };

  before(async () => {
    cluster = await startCluster();
    standIn = await startStandIn(cluster.api);
    cluster.project.env.ADDONS = "kubesphere";
    await create(cluster.api, definition("virtualservices", "networking.istio.io", "VirtualService"));
  });
  after(async () => {
    await standIn?.stop();
    await cluster?.stop();
  });
  beforeEach(async () => {
    Object.assign(standIn, { runs: 0, commands: [], script: [], consoleStatus: 302 });
    // Each case starts as if no failure had been reported yet.
    const pods = `/api/v1/namespaces/${SYSTEM}/pods`;
    for (const name of await names(`${pods}?labelSelector=app%3Dks-install`)) {
      await patch(cluster.api, `${pods}/${name}`, { metadata: { annotations: null } });
    }
  });

  it("comes up through pulumi up, after purging a release that a failed attempt has left", async () => {
    await setHistory("FAILED");
    await record(cluster.api, 1, "FAILED", "users-own");
    cluster.project.configure({ addons: { kubesphere: { registry: "http://registry.test:5000" } } });
    const said = await cluster.project.up();
    assert.match(said, /Cause: helm-release-failed/);
    assert.match(said, /its console answers: http:\/\/[\d.]+:30880/);
    assert.deepEqual([standIn.runs, standIn.commands], [2, [PURGE]]);
    assert.deepEqual(await names("/api/v1/namespaces/kube-system/services"), []);
  });

  it("lets the installer and Tiller do their work, and nobody else reach Tiller", async () => {
    const needs = [
      [`${SYSTEM}:ks-installer`, "kube-system", "create", "", "pods/portforward"],
      [`${SYSTEM}:ks-installer`, SYSTEM, "watch", "", "configmaps"],
      [`${SYSTEM}:ks-installer`, "", "patch", "", "namespaces"],
      [`${SYSTEM}:ks-installer`, "", "list", "storage.k8s.io", "storageclasses"],
      [`${SYSTEM}:ks-installer`, "", "bind", RBAC, "clusterroles"],
      [`${SYSTEM}:ks-installer`, "", "escalate", RBAC, "clusterroles"],
      [`${SYSTEM}:ks-installer`, "", "create", "apiextensions.k8s.io", "customresourcedefinitions"],
      [`${SYSTEM}:ks-installer`, "", "create", "tenant.kubesphere.io", "workspaces"],
      [`${SYSTEM}:ks-installer`, "kubesphere-monitoring-system", "create", "monitoring.coreos.com", "prometheuses"],
      ["kube-system:tiller", "kube-system", "update", "", "configmaps"],
      ["kube-system:tiller", SYSTEM, "create", "apps", "statefulsets"],
      ["kube-system:tiller", SYSTEM, "delete", "", "services"],
    ] as const;
    for (const [account, within, verb, group, resource] of needs) {
      assert.ok(await cluster.allowed(account, within, verb, group, resource), `${account} ${verb} ${resource}`);
    }
    assert.ok(!(await cluster.allowed(`${SYSTEM}:default`, "kube-system", "create", "", "pods/portforward")));
  });

  it("follows the log, and waits for the banner and then for the console", async () => {
    standIn.print(BEGUN);
    standIn.consoleStatus = 502;
    await assert.rejects(prover.check(cluster.api, FACTS), /console answers 502/);
    const lines: string[] = [];
    await settle({}, (line) => {
      lines.push(line);
      if (line.includes("Check openldap")) standIn.print(FINISHED);
      if (line.includes("and console")) standIn.consoleStatus = 200;
    });
    assert.deepEqual(lines.slice(1), [
      "KubeSphere, attempt 1 of 2: common : Kubesphere | Check openldap",
      "KubeSphere, attempt 1 of 2: waiting for its pods and console",
    ]);
  });

  it("takes no banner for success while the console fails, and gives up on a silent installer", async () => {
    standIn.consoleStatus = 503;
    await assert.rejects(settle({ attempts: 1, patienceSeconds: 0 }), /Time ran out. KubeSphere's console answers 503/);
    standIn.script = [BEGUN];
    await setHistory();
    await assert.rejects(settle({ attempts: 1, patienceSeconds: 0 }), /has not got past "common : .* Check openldap"/);
  });

  it("names a stale release that was once deployed, and does not purge it", async () => {
    await setHistory("SUPERSEDED", "FAILED");
    standIn.print(STALE);
    await assert.rejects(
      settle(),
      /attempt 1 of 2[^]*has no deployed releases[^]*Cause: +helm-release-failed[^]*revision 1 is SUPERSEDED.*not purged/,
    );
    assert.deepEqual([standIn.runs, standIn.commands, (await names(RECORDS)).length], [0, [], 2]);
  });

  it("stops at a cause that waiting does not cure, and starts again at the next up", async () => {
    await setHistory("FAILED");
    standIn.print(failedWith("mount.nfs: access denied by server while mounting nas.test:/srv"));
    await assert.rejects(settle(), /attempt 1 of 2[^]*Cause: +nfs-misconfigured/);
    assert.deepEqual([standIn.runs, standIn.commands], [0, []]);
    await settle({ attempts: 1 });
    assert.deepEqual([standIn.runs, standIn.commands], [1, [PURGE]]);
  });

  it("retries an unknown cause as often as it may, and keeps the deployed release", async () => {
    standIn.print(failedWith("a first oddity"));
    standIn.script = [failedWith("a second oddity")];
    await assert.rejects(settle(), /attempt 2 of 2[^]*a second oddity[^]*Cause: +unknown/);
    assert.deepEqual([standIn.runs, standIn.commands, await names(RECORDS)], [1, [], ["ks-openldap.v1"]]);
  });

  it("does not wait for a pod whose image is missing", async () => {
    standIn.print(BEGUN);
    await startPod(cluster.api, SYSTEM, "odd", { image: "absent" });
    await assert.rejects(settle({ attempts: 1 }), /The pod odd is ImagePullBackOff/);
    await remove(cluster.api, `/api/v1/namespaces/${SYSTEM}/pods/odd`);
  });

  it("removes what the installer has made, and nothing of the user's", async () => {
    const { api, project } = cluster;
    const make = (apiVersion: string, kind: string, metadata: KubeObject["metadata"], more = {}) =>
      eventually(20, () => create(api, { apiVersion, kind, metadata, ...more }));
    await create(api, definition("workspaces", "tenant.kubesphere.io", "Workspace", "Cluster"));
    await create(api, definition("podmonitors", "monitoring.coreos.com", "PodMonitor"));
    await create(api, definition("servicemonitors", "monitoring.coreos.com", "ServiceMonitor"));
    await create(api, namespace("project"));
    const workspace = { apiVersion: "tenant.kubesphere.io/v1alpha1", kind: "Workspace", name: "system-workspace" };
    const held = { name: workspace.name, finalizers: ["finalizers.tenant.kubesphere.io"] };
    await make(workspace.apiVersion, workspace.kind, held);
    await make("monitoring.coreos.com/v1alpha1", "PodMonitor", { name: "mine", namespace: "project" });
    await make("monitoring.coreos.com/v1alpha1", "ServiceMonitor", {
      name: "its",
      namespace: "kubesphere-monitoring-system",
    });
    await make(`${RBAC}/v1`, "ClusterRole", { name: "workspaces-manager" });
    await make("v1", "Secret", { name: "qingcloud", namespace: "default" });
    const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
    await make("v1", "PersistentVolumeClaim", { name: "redis-pvc", namespace: SYSTEM }, { spec });
    const { uid } = (
      await json<{ metadata: { uid: string } }>(api, `/apis/${workspace.apiVersion}/workspaces/${held.name}`)
    ).metadata;
    const owned = {
      finalizers: ["finalizers.kubesphere.io/namespaces"],
      ownerReferences: [{ ...workspace, uid }],
      labels: { "kubesphere.io/workspace": held.name },
    };
    for (const name of ["project", SYSTEM, "kubesphere-monitoring-system"]) {
      await patch(api, `/api/v1/namespaces/${name}`, { metadata: owned });
    }

    project.configure({ addons: undefined });
    await project.up();

    const spaces = ["default", "kube-node-lease", "kube-public", "kube-system", "project"];
    assert.deepEqual(await names("/api/v1/namespaces"), spaces);
    const { metadata } = await json<KubeObject>(api, "/api/v1/namespaces/project");
    assert.deepEqual(
      Object.keys(metadata).filter((key) => key in owned || key === "deletionTimestamp"),
      [],
    );
    assert.deepEqual(await names("/apis/apiextensions.k8s.io/v1/customresourcedefinitions"), [
      "podmonitors.monitoring.coreos.com",
      "virtualservices.networking.istio.io",
    ]);
    assert.deepEqual(await names("/api/v1/configmaps?labelSelector=OWNER%3DTILLER"), ["users-own.v1"]);
    assert.deepEqual(await names("/api/v1/persistentvolumeclaims"), []);
    assert.deepEqual(await names("/apis/apps/v1/deployments"), []);
    const roles = await names(`/apis/${RBAC}/v1/clusterroles`);
    assert.deepEqual(
      roles.filter((name) => /^(cluster-admin|ks-|tiller|workspaces)/.test(name)),
      ["cluster-admin"],
    );
    assert.equal(await find(api, "/api/v1/namespaces/default/secrets/qingcloud"), undefined);
  });
});
