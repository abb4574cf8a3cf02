import assert from "node:assert/strict";
import { parse } from "yaml";
import { loginArguments, tunnelFor } from "../../common/remote";
import { blueprint } from "../../components/distributions";
import { hostsLines } from "../../components/distributions/summary";
import { refusalsOf, register } from "../support/mocks";

const roles = (all: Record<string, string>) => ({
  nodes: Object.fromEntries(Object.entries(all).map(([name, role]) => [name, { role }])),
});
const THREE = roles({ node01: "worker", infra01: "infra", lb01: "lb", m3: "master", m2: "master", m1: "master" });

describe("a lab's shape", () => {
  const groups = (raw: Record<string, unknown>) => {
    const { plan, distribution } = blueprint(raw, "test");
    const { hosts } = parse(distribution.installer.inventory(plan)).all.children.OSEv3.children.nodes;
    return Object.values<Record<string, string>>(hosts).map((host) => host.openshift_node_group_name.slice(12));
  };

  it("gives the masters the work that no other node does", () => {
    assert.deepEqual(groups(roles({ m: "master" })), ["all-in-one"]);
    assert.deepEqual(groups(roles({ m: "master", w: "worker" })), ["master-infra", "compute"]);
    assert.deepEqual(groups(THREE), ["master", "master", "master", "infra", "compute"]);
  });

  it("warns of a worker that is named like another role", () => {
    assert.match(
      blueprint(roles({ m: "master", master02: "worker" }), "test").warnings.join(),
      /master02 is a worker.*role: master/,
    );
  });

  it("has routes and the router's image on the infra node, and the console on the load balancer", () => {
    const lab = blueprint(THREE, "test");
    const { plan, distribution } = lab;
    const having = (part: string) =>
      plan.nodes
        .filter((node) => distribution.guest.images(plan, node).some(({ name }) => name.includes(part)))
        .map(({ name }) => name);
    assert.deepEqual(
      [having("router"), having("etcd"), having("origin-pod").includes("lb01")],
      [["infra01"], ["m1", "m2", "m3"], false],
    );
    assert.match(hostsLines(lab).join("\n"), /^\S+ infra01.okd.test console.apps.okd.test /m);
    assert.equal(distribution.access.endpoints(plan).consoleUrl, "https://lb01.okd.test:8443/console");
  });

  it("stores the admin's password on each of three masters, and joins neither them nor the load balancer", async () => {
    const { found } = await register({ ...THREE, addons: { nfs: true } });
    const named = (when: (text: string, type: string) => boolean) =>
      [...found]
        .filter(([, { type, inputs }]) => when(JSON.stringify(inputs), type))
        .map(([name]) => name)
        .sort();
    assert.deepEqual(
      named((text) => text.includes("HASH=")),
      ["lab-admin", "lab-m2-admin", "lab-m3-admin"],
    );
    assert.deepEqual(
      named((_, type) => type.endsWith("Membership")),
      ["lab-infra01-membership", "lab-node01-membership"],
    );
    assert.deepEqual(
      named((text) => text.includes('"holdsCluster":true')),
      ["lb01", "m1", "m2", "m3"].map((name) => `lab-${name}-disk`),
    );
    assert.deepEqual(
      named((text) => text.includes("lb01")).filter((name) => name.includes("addon")),
      [],
    );
  });
});

describe("three masters", () => {
  it("get a new disk only all together", async () => {
    const install = async (ids = {}) => (await register(THREE, ids)).found.get("lab-install")?.inputs as never;
    const refusals = async (ids: object) => refusalsOf("Playbook", await install(), await install(ids));
    assert.match((await refusals({ "lab-lb01-disk": "new" })) ?? "", /^Only a new cluster can give lb01 a new disk/);
    assert.equal(await refusals({ "lab-m1-disk": "new", "lab-m2-disk": "new" }), "");
  });
});

describe("a remote hypervisor", () => {
  it("is logged in to as libvirt does, and a host is never taken for an option", () => {
    const words = loginArguments("qemu+ssh://me@[::1]:2222/system?keyfile=/a%20b&no_verify=1").slice(4);
    assert.deepEqual(words, ["-oStrictHostKeyChecking=no", "-i", "/a b", "-p", "2222", "-l", "me", "--", "::1"]);
    assert.deepEqual(loginArguments("qemu+ssh://-oX/system").slice(-2), ["--", "-oX"]);
  });

  it("has a tunnel on a port that stored kubeconfigs depend on", () => {
    assert.deepEqual(tunnelFor("qemu+ssh://far/system", "okd-lab-dev"), { via: "qemu+ssh://far/system", port: 24933 });
    assert.equal(tunnelFor("qemu:///system", "okd-lab-dev"), undefined);
  });

  it("carries every step of its nodes, and of no other", async () => {
    const libvirtUri = "qemu+ssh://far/system";
    const network = { bridge: "br0", cidr: "192.168.1.0/24" };
    const { found } = await register({
      network,
      nodes: { m: { role: "master", address: "192.168.1.5", libvirtUri }, w: { address: "192.168.1.6" } },
    });
    const official = [...found].filter(([, { type }]) => type === "command:remote:Command").map(([name]) => name);
    assert.deepEqual(official.sort(), ["lab-w-hosts", "lab-w-prepare"]);
    assert.equal([...found.values()].filter(({ type }) => /Claim|Pool/.test(type)).length, 4);
    const [, config] = [...found].find(([, { type }]) => type === "pulumi:providers:kubernetes") ?? [];
    assert.match(JSON.stringify(config?.inputs.kubeconfig), /proxy-url: socks5:\/\/127.0.0.1:2\d{4}/);
  });
});
