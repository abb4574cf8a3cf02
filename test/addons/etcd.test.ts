import assert from "node:assert/strict";
import { join } from "node:path";
import execa from "execa";
import { CLUSTER, ETCD_NAMESPACE, OPERATOR } from "../../common/addons/etcd";
import { pathOf } from "../../common/kube-object";
import { recreate } from "../../provider/addons/etcd/cluster";
import { prover } from "../../provider/addons/etcd/prover";
import { obtain } from "../../provider/cache";
import { eventually } from "../../provider/host/wait";
import { json } from "../../provider/kube/api";
import { find, list, patch, type Pod } from "../../provider/kube/objects";
import { scenario } from "../support/scenario";
import { type Cluster, startCluster } from "./cluster";
import { ADDRESSES, type EtcdCluster, PODS, READY, StandIn, UNPULLABLE } from "./etcd-operator";
import { etcd32 } from "./programs";

const ETCD_GROUP = "etcd.database.coreos.com";

/** The calls in upstream's cmd/operator and pkg/cluster. OKD also asks for `delete` on whatever is given an owner. */
const NEEDS = {
  etcdclusters: "get list watch update",
  pods: "get list create patch delete",
  services: "create delete",
  endpoints: "get create update",
  persistentvolumeclaims: "create delete",
  events: "create patch",
  secrets: "get",
};

scenario("the etcd add-on on a real API server", () => {
  const facts = { size: 3, version: "3.2.21", operatorImage: "quay.io/coreos/etcd-operator:v0.9.4" };
  let cluster: Cluster;
  let standIn: StandIn;
  let programs: string;
  const check = (other = {}) => prover.check(cluster.api, { ...facts, ...other });
  /** Fails where the prover would wait on for minutes. */
  const settle = (deadline = Date.now() + 30_000) =>
    prover.bringUp(cluster.api, facts, () => assert.ok(Date.now() < deadline, "It is still waiting."));
  const uid = async () => (await json<EtcdCluster>(cluster.api, pathOf(CLUSTER))).metadata.uid;

  before(async () => {
    cluster = await startCluster();
    programs = join(await obtain(etcd32, console.error), "bin");
    standIn = new StandIn(cluster.api, join(programs, "etcd"));
    await standIn.start();
  });
  after(async () => {
    await standIn?.stop();
    await cluster?.stop();
  });

  it("up ends with three healthy members, and has removed the key that it set", async () => {
    cluster.project.configure({ addons: { etcd: { version: facts.version } } });
    assert.match(await cluster.project.up(), /3 healthy members of etcd 3\.2\.21, and a key was set and read back/);
    const args = [`--endpoints=${ADDRESSES[1]}:2379`, "--write-out=json", "get", "", "--from-key"];
    const { stdout } = await execa(join(programs, "etcdctl"), args, { env: { ETCDCTL_API: "3" } });
    const { header, kvs } = JSON.parse(stdout);
    assert.ok(header.revision >= 3, "a write and a removal");
    assert.equal(kvs, undefined);
  });

  it("lets the account do what the operator needs, and only in its namespace", async () => {
    const may = (
      namespace: string,
      verb: string,
      resource: string,
      group = resource === "etcdclusters" ? ETCD_GROUP : "",
    ) => cluster.allowed(`${ETCD_NAMESPACE}:${OPERATOR}`, namespace, verb, group, resource);
    for (const [resource, verbs] of Object.entries(NEEDS)) {
      for (const verb of verbs.split(" ")) {
        const answers = await Promise.all([ETCD_NAMESPACE, "default", ""].map((each) => may(each, verb, resource)));
        assert.deepEqual(answers, [true, false, false], `${verb} ${resource}`);
      }
    }
    assert.equal(await may("", "create", "customresourcedefinitions", "apiextensions.k8s.io"), false);
    assert.equal(await cluster.allowed("default", ETCD_NAMESPACE, "create", "", "pods"), false);
  });

  it("is not content with the old size, version or operator while a change rolls out", async () => {
    await assert.rejects(check({ size: 7 }), /has 3 of 7 members/);
    await assert.rejects(check({ size: 1 }), /has 3 of 1 members/);
    await assert.rejects(check({ version: "3.3.10" }), /runs 3\.2\.21, not 3\.3\.10/);
    await assert.rejects(check({ operatorImage: "other:1" }), /No pod runs other:1/);
  });

  it("waits for a member that is not ready, and keeps the cluster", async () => {
    const [before, { name }] = [await uid(), standIn.members[2]];
    await standIn.setStatus(name, { conditions: null });
    const said: string[] = [];
    await prover.bringUp(cluster.api, facts, (line) => {
      said.push(line);
      void standIn.setStatus(name, READY);
    });
    assert.equal(said[0], `Waiting: The pod ${name} is not ready`);
    assert.equal(await uid(), before);
  });

  it("tells a silent member and a dead one from the loss of the quorum", async () => {
    const [, second, third] = standIn.members;
    await third.kill();
    await eventually(10, () => assert.rejects(check(), new RegExp(`member ${third.name} does not serve`)));
    await standIn.end([third]);
    await assert.rejects(check(), /has 2 of 3 members\. See the log/);
    await standIn.end([second]);
    await assert.rejects(check(), /gone for good: 1 of 3 are left/);
  });

  it("says that the members are gone after a restart, and up --refresh recreates them with no drift", async () => {
    const before = await uid();
    await standIn.end();
    await assert.rejects(check(), /gone for good: 0 of 3 [^]* recreate the members, with no data: .* up --refresh/);
    assert.match(await cluster.project.up("--refresh"), /read back\. The members were recreated/);
    assert.notEqual(await uid(), before);
    assert.match(await check(), /3 healthy members/);
    assert.deepEqual(await cluster.project.changes("--refresh"), []);
  });

  it("fails at once, and deletes nothing, when the operator's image cannot be pulled", async () => {
    const [before, [{ metadata }]] = [
      await uid(),
      await list<Pod>(cluster.api, `${PODS}?labelSelector=app=${OPERATOR}`),
    ];
    await patch(cluster.api, pathOf(CLUSTER), { status: { phase: "Failed", reason: "lost" } });
    await standIn.setStatus(metadata.name, UNPULLABLE);
    await assert.rejects(settle(), /pod etcd-operator-\S+ is ImagePullBackOff: no such image/);
    assert.equal(await uid(), before);
    await standIn.setStatus(metadata.name, READY);
  });

  it("recreates a failed cluster once, and then gives the operator's reason", async () => {
    await assert.rejects(check(), /given up on example-etcd-cluster: lost\. .* up --refresh/);
    standIn.fault = "fails";
    await assert.rejects(settle(), /given up on example-etcd-cluster: cluster failed to be created/);
  });

  it("fails at once when a member's image cannot be pulled", async () => {
    standIn.fault = "unpullable";
    await assert.rejects(settle(), /pod example-etcd-cluster-\S+ is ImagePullBackOff: no such image/);
  });

  it("does not take healthy members that share no keys for a cluster", async () => {
    standIn.fault = "split";
    await recreate(cluster.api);
    await eventually(30, check);
    await assert.rejects(
      prover.prove(cluster.api, facts, () => undefined),
      /lacks a key that was set through/,
    );
  });

  it("turned off, goes in order and leaves nothing", async () => {
    await standIn.stop();
    cluster.project.configure({ addons: undefined });
    const said = await cluster.project.up();
    const stages = ["EtcdCluster", "Deployment|Service", "CustomResourceDefinition", "Role|RoleBinding|ServiceAccount"];
    const order = [...said.matchAll(/kubernetes:\S+:(\w+) \S+ delet(?:ing|ed) /g)].map(([, kind]) =>
      [...stages, "Namespace"].findIndex((stage) => stage.split("|").includes(kind)),
    );
    assert.deepEqual(
      order.filter((stage, at) => stage !== order[at - 1]),
      [0, 1, 2, 3, 4],
      said,
    );
    const definition = `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/etcdclusters.${ETCD_GROUP}`;
    for (const path of [definition, `/api/v1/namespaces/${ETCD_NAMESPACE}`]) {
      assert.equal(await find(cluster.api, path), undefined, path);
    }
    assert.deepEqual(await list(cluster.api, "/api/v1/pods"), []);
    await assert.rejects(check(), /example-etcd-cluster is missing/);
  });
});
