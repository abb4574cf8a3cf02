import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import type { RawConfig } from "../../components/config/schema";
import { blueprint } from "../../components/distributions";
import { inspectionVariables } from "../../components/distributions/inspection";
import { repositories } from "../../components/distributions/okd/sources";
import { hostsScript } from "../../components/distributions/scripts";
import { DEFAULT_IMAGES } from "../fixtures/images";
import { scratchFolder } from "../support/project";

function lab(raw: RawConfig = {}) {
  const { plan, distribution } = blueprint(raw, "test");
  return {
    plan,
    distribution,
    images: (index: number) =>
      distribution.guest
        .images(plan, plan.nodes[index])
        .map(({ name }) => name)
        .sort(),
    group: (joining?: number) =>
      parse(distribution.installer.inventory(plan, plan.nodes[joining ?? -1])).all.children.OSEv3,
  };
}

const allInOne = { nodes: { one: { role: "master" } } };

describe("the okd distribution", () => {
  it("preloads by role", () => {
    assert.deepEqual({ master: lab().images(0), worker: lab().images(1) }, DEFAULT_IMAGES);
    assert.deepEqual(lab(allInOne).images(0), [...new Set(Object.values(DEFAULT_IMAGES).flat())].sort());
  });

  it("adds a component's images with its switch, whichever way it is set", () => {
    const byList = lab({ install: { components: ["monitoring"] } });
    const byVariable = lab({ install: { variables: { openshift_cluster_monitoring_operator_install: "yes" } } });
    assert.equal(byList.group().vars.openshift_cluster_monitoring_operator_install, true);
    assert.deepEqual(byVariable.images(0), byList.images(0));
    assert.equal(byList.images(0).length, DEFAULT_IMAGES.master.length + 11);
    assert.deepEqual(
      byList.images(1).filter((name) => !DEFAULT_IMAGES.worker.includes(name)),
      ["docker.io/openshift/prometheus-node-exporter:v0.16.0", "quay.io/coreos/kube-rbac-proxy:v0.3.1"],
    );
  });

  it("skips the installer's check of packages, which a prepared image cannot pass, without a new install", () => {
    const { plan, distribution, group } = lab();
    assert.ok(group().vars.openshift_disable_check.includes("package_availability"));
    assert.doesNotMatch(JSON.stringify(distribution.installer.variables(plan)), /package_availability/);
  });

  it("lets a node pass its checks without monitoring's images from docker.io/openshift, and with no other", () => {
    const monitored = blueprint({ install: { components: ["monitoring"] } }, "test");
    const demanded = inspectionVariables(monitored, monitored.plan.nodes[0]).IMAGES;
    const spared = lab({ install: { components: ["monitoring"] } })
      .images(0)
      .filter((name) => !DEFAULT_IMAGES.master.includes(name) && !demanded.includes(name));
    assert.deepEqual(
      spared.map((name) => name.replace(/:.*/, "")),
      ["oauth-proxy", "prometheus-alertmanager", "prometheus-node-exporter", "prometheus"].map(
        (name) => `docker.io/openshift/${name}`,
      ),
    );
  });

  const controlPackages: [object, string][] = [
    [{}, ""],
    [{ openshift_master_named_certificates: [{ cafile: "/etc/origin/master/ca.crt" }] }, " pyOpenSSL"],
    [{ openshift_metrics_install_metrics: true }, " java-1.8.0-openjdk-headless python-passlib"],
    [{ openshift_logging_install_logging: "yes" }, " java-1.8.0-openjdk-headless patch"],
  ];
  for (const [variables, more] of controlPackages) {
    it(`gives a master and the prepared image what the installer uses for ${JSON.stringify(variables)}`, () => {
      const { plan, distribution } = lab({ install: { variables } });
      const [master, worker] = plan.nodes.map((node) => distribution.guest.prepare(plan, node));
      const wanted = `\nPACKAGES=(NetworkManager docker 'ansible-2.9*' openssl${more})\n`;
      for (const script of [master, distribution.image.script(plan)]) assert.ok(script.includes(wanted));
      assert.ok(worker.includes("\nPACKAGES=(NetworkManager docker)\n"));
    });
  }

  it("points logging at the proxy image that it preloads, and sets nothing for a lab without logging", () => {
    const { group, images } = lab({ install: { variables: { openshift_logging_install_logging: true } } });
    for (const part of ["elasticsearch", "kibana"]) {
      assert.ok(images(1).includes(group().vars[`openshift_logging_${part}_proxy_image`]));
    }
    assert.doesNotMatch(JSON.stringify(lab().group().vars), /logging/);
  });

  it("preloads extra images everywhere, once, under their full names", () => {
    const { images } = lab({ extraImages: ["nginx", "docker.io/library/nginx:latest"] });
    assert.deepEqual(images(2), ["docker.io/library/nginx:latest", ...DEFAULT_IMAGES.worker]);
  });

  it("always has etcd, an infra node and a compute node, which the installer does not check", () => {
    const groupNames = (raw?: RawConfig) =>
      Object.values(lab(raw).group().children.nodes.hosts).flatMap((host) => Object.values(host as object));
    assert.deepEqual(lab().group().children.etcd, { hosts: { "master01.okd.test": {} } });
    assert.deepEqual(groupNames(), ["node-config-master-infra", "node-config-compute", "node-config-compute"]);
    assert.deepEqual(groupNames(allInOne), ["node-config-all-in-one"]);
  });

  it("puts a joining worker in new_nodes alone", () => {
    const { nodes, new_nodes } = lab().group(2).children;
    assert.deepEqual(
      [Object.keys(nodes.hosts), Object.keys(new_nodes.hosts)],
      [["master01.okd.test"], ["node02.okd.test"]],
    );
  });

  it("lets the user's variables win", () => {
    const { plan, distribution, group } = lab({
      install: { variables: { openshift_master_api_port: 443, openshift_release: "3.11.0" } },
    });
    assert.equal(group().vars.openshift_release, "3.11.0");
    assert.equal(distribution.access.endpoints(plan).apiPort, 443);
  });

  it("has a fallback for every repository, or the user's mirror alone", () => {
    const sections = repositories(lab().plan).split("\n\n");
    assert.deepEqual(
      sections.map((section) => section.match(/https:/g)?.length),
      [2, 2, 2, 2, 2],
    );
    assert.deepEqual(repositories(lab({ sources: { rpms: "http://mirror.test/7" } }).plan).match(/http\S*/g), [
      "http://mirror.test/7",
    ]);
  });

  it("stores a hash that OKD reads, drops a renamed admin and keeps everyone else", () => {
    const { plan, distribution } = lab();
    const file = join(scratchFolder(), "htpasswd");
    writeFileSync(file, "1.0:a\nadmin2:b");
    for (const user of ["admin", "admin", "1"]) {
      const script = distribution.access.passwords(plan)?.storeAdmin(user, "$2b$10$x") ?? "";
      execFileSync("bash", ["-s"], { input: script.replace("/etc/origin/master/htpasswd", file) });
    }
    assert.equal(readFileSync(file, "utf8"), "1.0:a\nadmin2:b\n1:$2y$10$x\n");
  });

  it("rewrites only its own block of a hosts file", () => {
    const file = join(scratchFolder(), "hosts");
    writeFileSync(file, "127.0.0.1 localhost");
    for (const { plan } of [lab(), lab(allInOne), lab({ nodes: { master01: { role: "master" } } })]) {
      execFileSync("bash", ["-s"], { input: hostsScript(plan).replaceAll("/etc/hosts", file) });
    }
    const block = "# okd-lab begin\n192.168.123.159 master01.okd.test master01\n# okd-lab end\n";
    assert.equal(readFileSync(file, "utf8"), `127.0.0.1 localhost\n${block}`);
  });
});
