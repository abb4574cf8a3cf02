import assert from "node:assert/strict";
import { findDestination } from "../../common/remote";
import { RawConfig } from "../../components/config/schema";
import { blueprint } from "../../components/distributions";
import { labDestinations } from "../../components/distributions/destinations";
import { labRecord } from "../../components/lab-record";
import { describeOutage, explain } from "../../provider/diagnose/outages";
import { uncheckedServices } from "../../provider/health/status";
import type { Outage } from "../../provider/kube/core-services";
import type { PodState } from "../../provider/kube/workloads";
import { register } from "../support/mocks";

const master = { role: "master" };
const LARGE = { m1: master, m2: master, m3: master, lb01: { role: "lb" }, infra01: { role: "infra" }, node01: {} };

function servicesOf(config: object) {
  const { plan, distribution } = blueprint(config as never, "test");
  return distribution.cluster.coreServices?.(plan) ?? [];
}

/** Each as `NAME@NODE`, or as its name alone where only its pods are looked at. */
const asked = (config: object) => servicesOf(config).map(({ name, probe }) => (probe ? `${name}@${probe.node}` : name));

describe("the services that must answer", () => {
  it("are asked where the lab's names lead", () => {
    assert.deepEqual(asked({ nodes: LARGE }), [
      "router@infra01",
      "registry@infra01",
      "web console@lb01",
      "cluster console@infra01",
    ]);
  });

  const router = { replicas: 1, namespace: "default", serviceaccount: "router" };
  const cases: [object, string][] = [
    [{}, "router@master01, registry@master01, web console@master01, cluster console@master01"],
    [
      { openshift_hosted_manage_registry: false, openshift_console_install: "False" },
      "router@master01, web console@master01",
    ],
    [
      { openshift_web_console_install: false, openshift_hosted_registry_replicas: 0 },
      "router@master01, cluster console@master01",
    ],
    [
      { openshift_docker_hosted_registry_insecure: true },
      "router@master01, registry, web console@master01, cluster console@master01",
    ],
    [{ openshift_hosted_manage_router: false }, "registry, web console@master01, cluster console"],
    [{ openshift_hosted_router_replicas: 0 }, "registry, web console@master01, cluster console"],
    [
      {
        openshift_hosted_routers: [
          { ...router, name: "a" },
          { ...router, name: "{% raw %}{{ other }}{% endraw %}" },
        ],
      },
      "router a, registry, web console@master01, cluster console",
    ],
  ];
  for (const [variables, expected] of cases) {
    it(`with ${JSON.stringify(variables)} are: ${expected}`, () =>
      assert.equal(asked({ install: { variables } }).join(", "), expected));
  }

  it("have the web console at the API's port and under its own path", () => {
    const ports = { openshift_master_api_port: 9443, openshift_master_console_port: 9443 };
    const [, , { probe }] = servicesOf({ install: { variables: { ...ports, openshift_master_console_path: "/ui" } } });
    assert.deepEqual(probe?.target, { url: "https://master01.okd.test:9443/ui/" });
  });

  it("are all among the destinations of a remote lab's tunnel", () => {
    const destinations = labDestinations(blueprint({ nodes: LARGE }, "test"));
    for (const { name, probe } of servicesOf({ nodes: LARGE })) {
      assert.ok(probe, name);
      const port = "url" in probe.target ? Number(new URL(probe.target.url).port || 80) : 443;
      assert.ok(findDestination(destinations, probe.address, port), name);
    }
  });

  it("are said to be unchecked in an OKD lab whose state does not name them", async () => {
    const warnings = async (raw: RawConfig, without = "") => {
      const { cluster } = labRecord((await register(raw)).all.filter(({ name }) => name !== without));
      return uncheckedServices(cluster ?? assert.fail());
    };
    assert.match(String(await warnings({}, "lab-health")), /not checked until .* up/);
    assert.deepEqual(await warnings({}), []);
    assert.deepEqual(await warnings({ distribution: "kubernetes" }, "lab-health"), []);
  });
});

describe("the diagnosis of a service that does not answer", () => {
  const [router, registry, webConsole] = servicesOf({});
  const pod = (more: Partial<PodState> = {}): PodState => ({
    ...{ name: "p", description: "The pod p is Pending" },
    ...{ isDeployer: false, ready: false, crashed: false, lacksImage: false, ...more },
  });
  const outage = (state: Outage["state"], service = router): Outage => ({ service, symptom: "no", state });
  const having = (pods: PodState[], failedRollout?: string) => ({ wanted: 1, pods, failedRollout });

  const cases: [what: string, outage: Outage, cause: RegExp, final: boolean][] = [
    ["a silent API", outage("no-api"), /API is not working/, false],
    ["a deleted workload", outage("no-workload"), /DeploymentConfig default\/router does not exist/, true],
    ["no replicas", outage({ wanted: 0, pods: [] }), /scaled to no pods/, true],
    ["no pod yet", outage(having([])), /None of its pods/, false],
    [
      "a failed rollout",
      outage(having([pod({ isDeployer: true, crashed: true })], "failed")),
      /rollout has failed/,
      true,
    ],
    ["a new deployer after one", outage(having([pod({ isDeployer: true })], "failed")), /None of its pods/, false],
    ["an earlier version's pod after one", outage(having([pod()], "failed")), /None of its pods/, false],
    ["a Deployment past its deadline", outage(having([], "late"), webConsole), /None of its pods/, false],
    ["a missing image", outage(having([pod({ lacksImage: true }), pod({ isDeployer: true })])), /the image/, true],
    ["the deployer's missing image", outage(having([pod({ isDeployer: true, lacksImage: true })])), /the image/, true],
    ["a missing image on one node of two", outage(having([pod({ lacksImage: true }), pod()])), /None of its/, false],
    ["a crash", outage(having([pod({ crashed: true })])), /ends with an error/, false],
    ["a ready pod", outage(having([pod({ ready: true })]), registry), /requests to master01 do not get there/, false],
  ];
  for (const [what, given, cause, final] of cases) {
    it(`${final ? "gives up on" : "waits on after"} ${what}`, () => {
      const found = explain(given, [given]);
      assert.match(found.cause, cause);
      assert.equal(found.final, final);
    });
  }

  it("blames a dead router only for what is reached through it", () => {
    const all = [router, registry, webConsole].map((service) => outage(having([pod({ ready: true })]), service));
    assert.deepEqual(
      all.map((each) => /through the router/.test(explain(each, all).cause)),
      [false, true, false],
    );
  });

  it("takes a deeper cause from the evidence, and shows no password from it", () => {
    const given = outage(having([pod()]));
    const said = describeOutage(given, [given], ["cni config uninitialized", "Using http://me:hush@proxy:3128"]);
    assert.match(said, /Cause: +sdn-not-ready[^]*Remedy: +Read the logs of the network plugin/);
    assert.doesNotMatch(said, /hush/);
  });
});
