import assert from "node:assert/strict";
import { ConfigError, UsageError } from "../../common/errors";
import type { RawConfig } from "../../components/config/schema";
import { ownConfig, readStackFile } from "../../components/config/stack-file";
import { blueprint } from "../../components/distributions";

function problems(raw: RawConfig) {
  try {
    blueprint(raw, "test");
    return [];
  } catch (error) {
    assert.ok(error instanceof ConfigError, String(error));
    return error.problems.map(({ key, message }) => `${key} ${message}`);
  }
}

const master = { role: "master" };
const withNodes = (more: object) => ({ nodes: { master01: master, ...more } });
const bridged = (network: { bridge: string; cidr?: string; [key: string]: unknown }) => ({
  network,
  nodes: { m: { ...master, address: network.cidr ? "10.0.0.159" : "192.168.123.9" } },
});

describe("the stack config", () => {
  it("gives the classic three nodes when it is empty", () => {
    const nodes = blueprint({}, "test").plan.nodes.map((node) => Object.values(node).join(" "));
    assert.deepEqual(nodes, [
      "master01 master01.okd.test master 192.168.123.159 52:54:c0:a8:7b:9f 2 8192 60",
      "node01 node01.okd.test worker 192.168.123.158 52:54:c0:a8:7b:9e 2 8192 60",
      "node02 node02.okd.test worker 192.168.123.160 52:54:c0:a8:7b:a0 2 8192 60",
    ]);
  });

  for (const memory of ["8GiB", "8Gi", "8G", "8 gb", "8192MiB"]) {
    it(`reads ${memory} as 8192 MiB`, () =>
      assert.equal(blueprint({ machine: { memory } }, "test").plan.nodes[0].memoryMiB, 8192));
  }

  const refused: [RawConfig, RegExp][] = [
    [{ domian: "a.test" }, /^domian is not a setting\. Did you mean domain\?/],
    [withNodes({ a: { memroy: "8G" } }), /^nodes\.a\.memroy .*Did you mean memory\?/],
    [{ "machine.memory": "16G" }, /^machine\.memory must be nested, as in machine: \{memory: /],
    [{ zzz: 1 }, /^zzz .*the settings here are distribution, /],
    [{ machine: { memory: "2GiB" } }, /^machine\.memory is 2GiB, below the 8GiB that OKD needs.*allowUndersized/],
    [withNodes({ a: { cpus: 1 } }), /^nodes\.a\.cpus is 1, below the 2/],
    [{ machine: { memory: 8192 } }, /^machine\.memory is 8192, but must be a size with its unit/],
    [{ machine: { cpus: 1.5 } }, /^machine\.cpus .*whole number/],
    [{ machine: "big" }, /^machine .*must be a map/],
    [{ install: { attempts: 0 } }, /^install\.attempts .*from 1 to 20/],
    [{ install: { components: ["metering"] } }, /^install\.components\.0 .*one of monitoring/],
    [withNodes({ a: { address: "192.168.123.159" } }), /^nodes\.a\.address .*which master01 has too/],
    [
      withNodes({ a: { address: "192.168.124.5" } }),
      /^nodes\.a\.address .*from 192\.168\.123\.2 to 192\.168\.123\.254/,
    ],
    [withNodes({ a: { address: "192.168.123.1" } }), /^nodes\.a\.address .*not a node's address/],
    [{ network: { cidr: "10.128.4.0/24" } }, /^network\.cidr .*overlaps the pod range/],
    [{ network: { cidr: "172.30.1.0/24" } }, /overlaps the service range/],
    [{ network: { cidr: "172.17.0.0/24" } }, /overlaps the Docker range/],
    [{ distribution: "kubernetes", network: { cidr: "10.96.0.0/24" } }, /overlaps the service range/],
    [{ network: { existing: "office" } }, /^network\.cidr is needed to join office/],
    [{ nodes: { a: {} } }, /^nodes has no master/],
    [withNodes({ b: master }), /^nodes has 2 masters, but etcd needs a majority/],
    [withNodes({ b: master, c: master }), /^nodes has three masters, which need exactly one load balancer/],
    [withNodes({ b: { role: "lb" } }), /^nodes has a load balancer, which is for three masters/],
    [withNodes({ b: { role: "infra" } }), /^nodes has infra nodes and no worker/],
    [
      { distribution: "kubernetes", ...withNodes({ z: master }) },
      /^nodes has more than one master.*only OKD.*Remove z/,
    ],
    [withNodes({ b: { libvirtUri: "qemu+ssh://far/system" } }), /^network.bridge is needed, as the nodes are on 2/],
    [{ libvirtUri: "qemu+ssh://me:pw@far/system" }, /^libvirtUri must be a libvirt URI .* no password/],
    [bridged({ bridge: "br0" }), /^network.cidr is needed with a bridge/],
    [bridged({ bridge: "br0", cidr: "10.0.0.0/24", existing: "default" }), /^network.bridge excludes/],
    [bridged({ bridge: "br0", cidr: "10.0.0.0/24", gateway: "10.0.1.1" }), /^network.gateway is 10.0.1.1, outside/],
    [bridged({ bridge: "br0", cidr: "10.0.0.0/24", gateway: "10.0.0.159" }), /which the gateway has too/],
    [{ network: { existing: "default", mode: "route" } }, /^network.mode is for the lab's own network/],
    [
      { network: { bridge: "br0", cidr: "10.0.0.0/24" }, ...withNodes({}) },
      /^nodes.master01.address is needed on a bridge/,
    ],
    [{ network: { dns: "10.0.0.1" } }, /^network.dns is for network.bridge only/],
    [withNodes({ a_b: {} }), /^nodes\.a_b is not a usable host name/],
    [{ domain: "-a.test" }, /^domain .*DNS name/],
    [{ adminUser: "a:b" }, /^adminUser /],
    [{ extraImages: ["Not An Image"] }, /^extraImages\.0 /],
    [{ install: { variables: { openshift_hostname: "a" } } }, /^install\.variables\.openshift_hostname is refused/],
    [
      { install: { variables: { openshift_portal_net: "10.129.0.0/16" } } },
      /openshift_portal_net overlaps the pod range/,
    ],
    [{ distribution: "kubernetes", install: { components: ["monitoring"] } }, /^install\.components is for OKD only/],
  ];
  for (const [raw, expected] of refused) {
    it(`refuses ${JSON.stringify(raw)}`, () => {
      const found = problems(raw);
      assert.equal(found.length, 1, found.join("\n"));
      assert.match(found[0], expected);
    });
  }

  it("reports problems of every kind at once", () => {
    const found = problems({ domian: 1, machine: { cpus: "x", memory: "1G" }, nodes: { a: { address: "10.0.0.1" } } });
    const keys = found.map((problem) => problem.split(" ")[0]).sort();
    assert.deepEqual(keys, ["domian", "machine.cpus", "machine.memory", "nodes", "nodes.a.address"]);
  });

  it("never repeats a value that may be secret", () => {
    const found = problems({ adminPassword: "hush\n", sources: { rpms: "https://me:hush@mirror.test" } });
    assert.equal(found.length, 2);
    assert.doesNotMatch(found.join(), /hush/);
  });

  it("turns least sizes into warnings on request", () => {
    assert.match(
      blueprint({ allowUndersized: "true", machine: { memory: "2G" } }, "test").warnings.join(),
      /below the 8GiB/,
    );
  });

  it("reads the same lab from Pulumi's text as from the file", () => {
    const file = readStackFile("config:\n  okd-lab:machine: {cpus: 4}\n  pulumi:tags: {a: b}\n", "test").raw;
    assert.deepEqual(ownConfig({ "okd-lab:machine": '{"cpus":4}', "pulumi:tags": "{}" }).raw, file);
  });

  it("reads a setting under another project's name, unless it is then set twice", () => {
    assert.deepEqual(ownConfig({ "mine:domain": "a", "mine:other": 1 }, "mine"), {
      raw: { domain: "a" },
      problems: [],
    });
    const { problems } = ownConfig({ "mine:domain": "a", "okd-lab:domain": "b" }, "mine");
    assert.match(problems[0].message, /set twice, as mine:domain and as okd-lab:domain/);
  });

  it("reads any line ending, and a byte-order mark", () => {
    for (const end of ["\n", "\r\n", "\r"]) {
      const text = ["\ufeff# a lab", "config:", "  okd-lab:domain: a.test", ""].join(end);
      assert.deepEqual(readStackFile(text, "a.yaml"), { raw: { domain: "a.test" }, problems: [] });
    }
  });

  it("refuses a file that is not YAML, and a key outside config", () => {
    assert.throws(() => readStackFile("config: [", "a.yaml"), UsageError);
    assert.match(readStackFile("okd-lab:domain: a.test\n", "a.yaml").problems[0].message, /outside config/);
  });
});
