/**
 * Runs the product's own code for a lab with every add-on that OKD can have, records what it sends, and has that judged.
 * The inputs and the objects are those that the Lab component registers, so nothing here lists a request.
 */
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { verificationOf } from "../../cli/commands/verify";
import { type LabState, readState } from "../../cli/state";
import { type KubeObject, pathOf } from "../../common/kube-object";
import type { UserSecrets } from "../../common/users";
import { masterOf } from "../../components/config/plan";
import { blueprint } from "../../components/distributions";
import { recreate } from "../../provider/addons/etcd/cluster";
import { obtain } from "../../provider/cache";
import type { Context, Handler } from "../../provider/handler";
import { awaitUsable } from "../../provider/health/cluster";
import { statusOf } from "../../provider/health/status";
import { verifyLab } from "../../provider/health/verify";
import { eventually } from "../../provider/host/wait";
import { json } from "../../provider/kube/api";
import { create, find, remove } from "../../provider/kube/objects";
import { handlers } from "../../provider/resources";
import { packedObject } from "../../provider/resources/packed-object";
import { type Properties, reveal } from "../../provider/wire";
import { faultsIn, silentAreas } from "../contract/judge";
import { register } from "../support/mocks";
import { writeBlankPack } from "../support/packs";
import { startRegistry } from "../support/registry";
import { scenario } from "../support/scenario";
import { certify } from "./cluster";
import { StandIn } from "./etcd-operator";
import { BOOT_ID, definitionOf, type Okd, startOkd } from "./okd-stand-in";
import { etcd32 } from "./programs";

const ADDONS = {
  nfs: { provisioner: "pool", volumes: 2, registry: true },
  registry: true,
  etcd: { version: "3.2.21" },
};
const CONFIG = { addons: ADDONS, sources: { images: "http://127.0.0.1:5020" } };
const AREAS = [
  "health",
  "binding",
  "login",
  "scaling",
  "core services",
  "status",
  "start",
  "verify",
  "refresh",
  "preview",
  "users",
  "takeover",
];
const STEPS: Record<string, string> = {
  ControlPlane: "health",
  Membership: "scaling",
  Login: "login",
  Health: "core services",
  AdminBinding: "binding",
  ObjectClaim: "binding",
};

/** There are no machines. Each answers over SSH that it has long been up, gives the CA, and has nothing to say to any other script. */
const PROGRAMS = {
  ssh: `touch connected; case $(cat) in
    *boot_id*) echo "now $(date +%s) 1000 ${BOOT_ID}" ;;
    *ca.key*) cat "$(dirname "$0")/ca.crt" "$(dirname "$0")/ca.key" ;;
  esac`,
  virsh: "echo 'There is no hypervisor.' >&2; exit 1",
};

interface Resource {
  name: string;
  type: string;
  inputs: Properties;
}

scenario("all that a lab sends to OKD", () => {
  const lab = blueprint(CONFIG, "test");
  const context: Context = { name: "", progress() {}, tell() {}, warn() {}, exists() {} };
  const saved = { ...process.env };
  const stops: (() => unknown)[] = [];
  let okd: Okd;
  let etcd: StandIn;
  let resources: Resource[];
  let state: LabState;

  const handlerOf = ({ type }: Resource) => handlers[type as keyof typeof handlers] as Handler<Properties>;
  const steps = () => resources.filter(({ inputs }) => inputs.api);
  const inArea = <T>(area: string, work: () => Promise<T>) => {
    okd.front.area = area;
    return work();
  };
  const objectsIn = (all: Resource[], prefix: string) =>
    all.filter(({ name, type }) => type.startsWith("kubernetes:") && name.startsWith(prefix));
  /** In Pulumi's place. A custom object has to wait for its definition. */
  const send = async (objects: Resource[]) => {
    for (const { inputs } of objects) await eventually(30, () => create(okd.api, inputs as KubeObject));
  };

  async function registered(config: object): Promise<Resource[]> {
    const admin = { ...okd.api, ...(await certify(okd.folder, "user", `/CN=${lab.plan.adminUser}`)) };
    return (await register(config)).all.map(({ name, type, inputs }) => {
      const api = type.endsWith(":Login") ? admin : okd.api;
      return {
        name,
        type,
        inputs: { ...reveal(inputs), ...("api" in inputs && { api }), ...("admin" in inputs && { admin }) },
      };
    });
  }

  before(async () => {
    okd = await startOkd(lab.plan);
    etcd = new StandIn(okd.real, join(await obtain(etcd32, console.error), "bin/etcd"));
    stops.push(() => etcd.stop().then(okd.stop));
    const own = {
      host: masterOf(lab.plan).address,
      certificate: `${okd.folder}/master.crt`,
      key: `${okd.folder}/master.key`,
    };
    const { busybox } = lab.distribution.guest.tools(lab.plan);
    const registries = await Promise.all([startRegistry(5020, [busybox.name]), startRegistry(5000, [], own)]);
    stops.push(...registries.map(({ stop }) => stop));
    await etcd.start();
    for (const [name, script] of Object.entries(PROGRAMS))
      writeFileSync(join(okd.folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    const folders = { OKD_LAB_HOME: join(okd.folder, "home"), OKD_LAB_CACHE: join(okd.folder, "cache") };
    Object.assign(process.env, folders, { PATH: `${okd.folder}:${saved.PATH}` });

    resources = await registered(CONFIG);
    const stored = resources.map(({ name, type, inputs }) => ({
      urn: name,
      type,
      inputs,
      custom: true,
      parent: "lab",
    }));
    state = readState(
      JSON.stringify({ deployment: { resources: [{ urn: "lab", type: "okd-lab:index:Lab" }, ...stored] } }),
    );
    okd.front.passwords.set(lab.plan.adminUser, String(state.labs[0].login?.login?.password));
  });
  after(async () => {
    for (const name of Object.keys(process.env)) if (!(name in saved)) Reflect.deleteProperty(process.env, name);
    Object.assign(process.env, saved);
    await Promise.all(stops.map((stop) => stop()));
  });

  it("comes from every step of an up that is given the API", async () => {
    for (const addon of Object.keys(ADDONS))
      await inArea(`${addon}: objects`, () => send(objectsIn(resources, `lab-addon-${addon}-`)));
    const sent = new Set(okd.front.record.map(({ body }) => body));
    assert.equal(sent.size, objectsIn(resources, "").length, "Every object of the Lab has been sent.");

    for (const step of steps()) {
      const area = STEPS[String(step.type.split(":").at(-1))] ?? `${step.inputs.addon}: proof`;
      await inArea(area, () => handlerOf(step).create(step.inputs, context));
    }
  });

  it("from taking over a packed cluster", async () => {
    const all = await registered({ startFrom: writeBlankPack() });
    const takeover = all.find(({ type }) => type.endsWith(":Takeover")) as Resource;
    const [first] = takeover.inputs.nodes as object[];
    const nodes = lab.plan.nodes.map(({ name, fqdn }) => ({ ...first, node: name, fqdn }));
    const inputs = { ...takeover.inputs, nodes, leftOut: ["left-out.okd.test"] };
    await inArea("takeover", () => handlerOf(takeover).create(inputs, context));

    const object = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "packed", namespace: "default" } };
    const packed = { api: okd.api, object, isAsPacked: true };
    await inArea("takeover", async () => {
      await packedObject.create(packed, context);
      await packedObject.update?.("id", packed, { ...packed, object: { ...object, data: { a: "b" } } }, context);
      await packedObject.delete?.("id", packed, context);
    });
  });

  it("from a refresh", async () => {
    const refreshed = steps().filter((each) => handlerOf(each).read);
    assert.ok(refreshed.length);
    for (const step of refreshed) {
      assert.deepEqual(await inArea("refresh", async () => handlerOf(step).read?.("id", step.inputs)), {}, step.name);
    }
  });

  it("from a preview", async () => {
    const inspected = steps().filter((each) => handlerOf(each).inspect && !each.type.endsWith(":ObjectClaim"));
    assert.ok(inspected.length);
    for (const step of inspected) {
      assert.equal(await inArea("preview", async () => handlerOf(step).inspect?.(step.inputs)), undefined, step.name);
    }
  });

  it("from status and start", async () => {
    const { services = [], addons = [] } = await inArea("status", () => statusOf(state.labs));
    assert.deepEqual(
      [...services, ...addons].map(({ healthy }) => healthy),
      Array(7).fill(true),
    );
    await inArea("start", async () => awaitUsable(state.labs, Date.now(), context));
  });

  it("from verify", async () => {
    const { login } = state.labs[0];
    assert.ok(login);
    const found = await inArea("verify", () =>
      verifyLab({ ...state.labs[0], login, checks: [] }, verificationOf(lab), context.progress),
    );
    assert.deepEqual(
      found.filter(({ status }) => status !== "ok"),
      [],
    );
    assert.ok(found.some(({ check }) => check === "route"));
  });

  it("from mending an add-on, from turning it off, and from the other NFS provisioner", async () => {
    await inArea("etcd: proof", () => recreate(okd.api));
    const proofs = steps().filter(({ inputs }) => inputs.addon);
    assert.ok(proofs.length);
    for (const step of proofs) {
      await inArea(`${step.inputs.addon}: proof`, async () => handlerOf(step).delete?.("id", step.inputs, context));
    }

    const dynamic = await registered({ addons: { nfs: { provisioner: "dynamic" } } });
    await remove(okd.real, "/apis/storage.k8s.io/v1/storageclasses/nfs");
    await inArea("nfs: objects", () => send(objectsIn(dynamic, "lab-addon-nfs-")));
    const proof = dynamic.find(({ inputs }) => inputs.addon) as Resource;
    const read = async () => assert.deepEqual(await handlerOf(proof).read?.("id", proof.inputs), {});
    await inArea("nfs: proof", () => eventually(30, read));
  });

  it("from adding and removing users, who may make no project meanwhile", async () => {
    const rbac = "rbac.authorization.k8s.io";
    const everyone = { apiGroup: rbac, kind: "Group", name: "system:authenticated:oauth" };
    const roleRef = { apiGroup: rbac, kind: "ClusterRole", name: "self-provisioner" };
    const binding = { apiVersion: `${rbac}/v1`, kind: "ClusterRoleBinding", metadata: { name: "self-provisioners" } };
    const [user, identity] = [
      ["User", "student02"],
      ["Identity", "htpasswd.student02"],
    ].map(([kind, name]) => ({
      apiVersion: "user.openshift.io/v1",
      kind,
      metadata: { name },
    }));
    const installed = [
      { ...binding, roleRef, subjects: [everyone] },
      ...[user, identity].map((each) => definitionOf(each, "Cluster")),
      { ...user, identities: [identity.metadata.name] },
      identity,
    ];
    for (const object of installed) await eventually(30, () => create(okd.real, object));
    const provisioners = async () => (await find<{ subjects?: object[] }>(okd.real, pathOf(binding)))?.subjects;

    const all = await registered({ users: { student: { count: 2 } } });
    const [logins, first, second] = all
      .filter(({ type }) => /:(Logins|Project)$/.test(type))
      .sort((a, b) => a.name.localeCompare(b.name));
    await inArea("users", async () => {
      const { outputs } = (await handlerOf(logins).create(logins.inputs, context)) as {
        outputs: { generated: Record<string, UserSecrets> };
      };
      for (const project of [first, second]) await handlerOf(project).create(project.inputs, context);
      assert.equal(await provisioners(), undefined);
      const student = { ...okd.real, ...outputs.generated.student01 };
      await eventually(30, () => json(student, "/api/v1/namespaces/student01/secrets"));
      await assert.rejects(json(student, "/api/v1/namespaces/student02/secrets"), /answers 403/);

      const fewer = { ...logins.inputs, users: [{ name: "student01" }] };
      const kept = await handlerOf(logins).update?.("id", { ...logins.inputs, ...outputs }, fewer, context);
      assert.deepEqual(kept, { generated: { student01: outputs.generated.student01 } });
      for (const gone of [user, identity]) assert.equal(await find(okd.real, pathOf(gone)), undefined);
      const secondBinding = `/apis/${rbac}/v1/namespaces/student02/rolebindings/okd-lab-admin`;
      await remove(okd.real, secondBinding);
      assert.equal(await handlerOf(first).inspect?.(first.inputs), undefined);
      assert.match(String(await handlerOf(second).inspect?.(second.inputs)), /student02 is no longer the admin/);
      await handlerOf(second).create(second.inputs, context);
      assert.ok(await find(okd.real, secondBinding));
      await handlerOf(second).delete?.("id", second.inputs, context);
      assert.equal(await find(okd.real, "/api/v1/namespaces/student02"), undefined);
      await handlerOf(logins).delete?.("id", { ...fewer, ...(kept as object) }, context);
      assert.deepEqual(await provisioners(), [everyone]);

      const foreign = { ...first.inputs, name: "openshift-console" };
      await assert.rejects(
        handlerOf(first).create(foreign, context),
        /has a project openshift-console that the lab has not made/,
      );
      await handlerOf(first).delete?.("id", foreign, context);
      assert.ok(await find(okd.real, "/apis/apps/v1/namespaces/openshift-console/deployments/console"));
    });
  });

  it("has requests of every area", () => {
    const ofAddons = Object.keys(ADDONS).flatMap((addon) => [`${addon}: objects`, `${addon}: proof`]);
    assert.deepEqual(silentAreas(okd.front.record, [...AREAS, ...ofAddons]), []);
  });

  it("is valid under OKD 3.11's API", () => {
    assert.deepEqual(faultsIn(okd.front.record), []);
  });

  it("would not be with one field that Kubernetes 1.11 lacks, although the newer server takes it", async () => {
    const spec = { enableServiceLinks: false, containers: [{ name: "main", image: "any" }] };
    await create(okd.api, { apiVersion: "v1", kind: "Pod", metadata: { name: "newer", namespace: "default" }, spec });
    assert.deepEqual(faultsIn(okd.front.record), [
      "POST /api/v1/namespaces/default/pods: the field /spec/enableServiceLinks is unknown",
    ]);
  });
});
