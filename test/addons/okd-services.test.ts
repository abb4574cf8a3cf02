import assert from "node:assert/strict";
import { pathOf } from "../../common/kube-object";
import { blueprint } from "../../components/distributions";
import { awaitCoreServices } from "../../provider/health/core-services";
import { checkServices } from "../../provider/health/status";
import { create, find, patch, remove } from "../../provider/kube/objects";
import { faultsIn } from "../contract/judge";
import { scenario } from "../support/scenario";
import { READY } from "./etcd-operator";
import { config, CRASH_LOG, type Okd, pod, route, startOkd } from "./okd-stand-in";

const master = { role: "master" };
const NODES = { m1: master, m2: master, m3: master, lb01: { role: "lb" }, infra01: { role: "infra" }, node01: {} };
const [ROUTER, REGISTRY] = ["router-1-a", "docker-registry-1-a"];

scenario("OKD's router, registry and consoles, with three masters and no name that resolves", () => {
  const lab = (variables = {}) => blueprint({ nodes: NODES, install: { variables } }, "test");
  const servicesOf = ({ plan, distribution } = lab()) => distribution.cluster.coreServices?.(plan) ?? [];
  const { plan } = lab();
  const addressOf = (node: string) => plan.nodes.find(({ name }) => name === node)?.address;
  let okd: Okd;

  /** With no patience at all. */
  const failure = (services = servicesOf()) =>
    awaitCoreServices(okd.api, services, () => undefined, 0).then(
      () => assert.fail("All of them answer."),
      (error: Error) => error.message,
    );
  const setStatus = (name: string, status: object) => {
    okd.held.add(name);
    return patch(okd.real, `${pathOf(pod("default", name))}/status`, { status });
  };
  const waiting = (reason: string, message?: string) => ({
    phase: "Pending",
    conditions: null,
    containerStatuses: [{ name: "main", state: { waiting: { reason, message } } }],
  });

  before(async () => {
    okd = await startOkd(plan);
    // Nothing listens there, so a request that took the user's proxy would fail.
    for (const name of ["HTTP_PROXY", "HTTPS_PROXY"]) process.env[name] = "http://127.0.0.1:9";
  });
  beforeEach(async () => {
    okd.deadServices.clear();
    okd.front.consoleAt = plan.nodes.map(({ address }) => address);
    await okd.router.start();
    for (const name of [ROUTER, REGISTRY]) await setStatus(name, READY);
  });
  after(async () => {
    for (const name of ["HTTP_PROXY", "HTTPS_PROXY"]) Reflect.deleteProperty(process.env, name);
    await okd?.stop();
  });

  it("all answer", async () => {
    const found = await checkServices({ api: okd.api, distribution: "okd", members: [], services: servicesOf() });
    assert.deepEqual(
      found.map(({ message }) => message),
      ["router", "registry", "web console", "cluster console"].map((name) => `The ${name} answers.`),
    );
  });

  it("are waited for while the router starts", async () => {
    okd.router.stop();
    await setStatus(ROUTER, waiting("ContainerCreating"));
    const said: string[] = [];
    await awaitCoreServices(okd.api, servicesOf(), (line) => {
      said.push(line);
      void okd.router.start();
    });
    assert.equal(said[0], "Waiting for the router, the registry and the cluster console");
  });

  it("name the pod that finds no node, with the cause", async () => {
    okd.router.stop();
    const message = "0/5 nodes are available: 1 Insufficient memory.";
    await setStatus(ROUTER, { phase: "Pending", conditions: [{ type: "PodScheduled", status: "False", message }] });
    const said = await failure();
    assert.match(said, /has made no progress for/);
    assert.match(said, new RegExp(`The router does not answer: .* at ${addressOf("infra01")} .*ECONNREFUSED`));
    assert.match(said, /has 0 of 1 pods ready\.\n +The pod router-1-a is Pending: 0\/5.*\n +Cause: +out-of-memory/);
    assert.match(said, /The registry does not answer.*\n.*1 of 1 pods ready.*\n.*\n.*reached through the router/);
    assert.doesNotMatch(said, /The web console/);
  });

  it("show the warnings and the log of a registry that crashes", async () => {
    okd.deadServices.add("docker-registry");
    await setStatus(REGISTRY, waiting("CrashLoopBackOff"));
    for (const [name, type] of [
      [REGISTRY, "Warning"],
      [REGISTRY, "Normal"],
      ["mine", "Warning"],
    ]) {
      const metadata = { name: `${name}.${type.toLowerCase()}`, namespace: "default" };
      const about = {
        involvedObject: { name, namespace: "default" },
        reason: "BackOff",
        message: `${type} of ${name}`,
      };
      await create(okd.real, { apiVersion: "v1", kind: "Event", metadata, type, ...about });
    }
    const said = await failure();
    assert.match(said, /https:\/\/docker-registry-default\.apps\.okd\.test\/healthz at \S+ gives the status 503/);
    assert.deepEqual(said.match(/(?<=BackOff: )\w+ of .*/g), [`Warning of ${REGISTRY}`]);
    assert.ok(said.includes(`Log of ${REGISTRY}: ${CRASH_LOG}`), said);
    assert.match(said, /Cause: +disk-full[^]*oc -n default logs docker-registry-1-a/);
  });

  it("ask the web console through the load balancer", async () => {
    okd.front.consoleAt = ["m1", "m2", "m3"].map((name) => String(addressOf(name)));
    assert.match(await failure(), /The web console does not answer: https:\/\/lb01\.okd\.test:8443\/console\/ .* 502/);
  });

  it("count a ready pod where the user places the routers", async () => {
    const services = servicesOf(lab({ openshift_hosted_router_replicas: 1 }));
    okd.router.stop();
    await awaitCoreServices(okd.api, services, () => undefined, 1);
    await setStatus(ROUTER, waiting("ContainerCreating"));
    assert.match(await failure(services), /The router does not answer: it has no ready pod/);
  });

  it("follow a Route's own host, and say when it is gone", async () => {
    const path = pathOf(route("openshift-console", "console"));
    await patch(okd.real, path, { spec: { host: "elsewhere.example.test" } });
    await awaitCoreServices(okd.api, servicesOf(), () => undefined, 0);
    const { spec } = (await find<{ spec: object }>(okd.real, path)) ?? {};
    await remove(okd.real, path);
    assert.match(await failure(), /waiting will not help[^]*The Route openshift-console\/console does not exist/);
    await create(okd.real, { ...route("openshift-console", "console"), spec });
  });

  it("give up long before their patience ends when a rollout has failed", async () => {
    okd.router.stop();
    const message = 'replication controller "router-1" has failed progressing';
    const status = { conditions: [{ type: "Progressing", status: "False", message }] };
    await patch(okd.real, pathOf(config("default", "router")), { status });
    const labels = { deploymentconfig: null, "openshift.io/deployer-pod-for.name": "router-1" };
    await patch(okd.real, pathOf(pod("default", ROUTER)), { metadata: { labels } });
    await setStatus(ROUTER, { phase: "Failed", conditions: null });
    await assert.rejects(
      awaitCoreServices(okd.api, servicesOf(), () => undefined, 0.5),
      /waiting will not help[^]*has failed progressing[^]*oc -n default rollout latest dc\/router/,
    );
  });

  it("have been looked into only with requests that OKD 3.11 takes", () => {
    const { record } = okd.front;
    for (const part of ["/routes/", "/deploymentconfigs/", "/deployments/", "/pods?", "/events?", "/log?"]) {
      assert.ok(
        record.some(({ url }) => url.includes(part)),
        part,
      );
    }
    assert.deepEqual(faultsIn(record), []);
  });
});
