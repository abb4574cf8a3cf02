import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { referencesOf, withRepositoryFallbacks } from "../../common/fallbacks";
import { readStackFile } from "../../components/config/stack-file";
import { blueprint } from "../../components/distributions";
import { allOkdSources } from "../../components/distributions/okd/all-sources";
import { requirementsOf } from "../../components/distributions/requirements";
import { entriesOf } from "../../provider/cache/usage";

const yumAddresses = (script: string): string[] => script.match(/(?<=^baseurl=|^ +)https?:\S+/gm) ?? [];

describe("the list of all OKD's sources", () => {
  const all = allOkdSources();

  it("has every download, repository and image of each example", () => {
    const labs = readdirSync("examples")
      .map((name) => `examples/${name}`)
      .map((file) => blueprint(readStackFile(readFileSync(file, "utf8"), file).raw, file))
      .filter(({ plan }) => plan.distribution === "okd");
    assert.ok(labs.length > 3);
    for (const lab of labs) {
      const { artefacts, client, images } = requirementsOf(lab, "test");
      assert.deepEqual(all.downloads, [...artefacts, client]);
      const addresses = yumAddresses(lab.distribution.guest.prepare(lab.plan, lab.plan.nodes[0]));
      assert.deepEqual(
        all.repositories,
        addresses.map((address) => `${address}repodata/repomd.xml`),
      );
      const own = lab.plan.addons.registry?.images ?? [];
      const unlisted = images.filter(({ name }) => !own.includes(name) && !all.images.some((it) => it.name === name));
      assert.deepEqual(unlisted, []);
    }
  });

  it("has the images of components that are off, and each image's fallback", () => {
    const references = (part: string) => all.images.find(({ name }) => name.includes(part))?.references;
    assert.deepEqual(references("registry-console"), ["registry.access.redhat.com/openshift3/registry-console:v3.11"]);
    assert.deepEqual(references("etcd:v3.2.32"), [
      "quay.io/coreos/etcd:v3.2.32",
      "gcr.io/etcd-development/etcd:v3.2.32",
    ]);
  });
});

describe("an image's second source", () => {
  const cases: [string, string?][] = [
    ["quay.io/openshift/origin-node:v3.11", "docker.io/openshift/origin-node:v3.11"],
    ["quay.io/openshift/origin-web-console:v3.11", "docker.io/openshift/origin-web-console:v3.11"],
    ["docker.io/library/registry:2.8.3", "public.ecr.aws/docker/library/registry:2.8.3"],
    ["quay.io/openshift/origin-control-plane:v3.11"],
    ["quay.io/openshift/origin-cli:4.9"],
    ["quay.io/coreos/etcd-operator:v0.9.4"],
    ["docker.io/team/app:1"],
    ["mirror.test/quay.io/openshift/origin-node:v3.11"],
  ];
  for (const [usual, other] of cases) {
    it(`is ${other ?? "none"} for ${usual}`, () =>
      assert.deepEqual(referencesOf(usual), other ? [usual, other] : [usual]));
  }
});

describe("the second source of Origin's RPMs", () => {
  const OTHER = "https://mirrors.aliyun.com/centos/7/paas/x86_64/openshift-origin311/";
  const { plan, distribution } = blueprint({}, "test");

  it("comes after the vaults, for nodes and for the builder, with signatures checked", () => {
    for (const script of [
      distribution.guest.prepare(plan, plan.nodes[1]),
      withRepositoryFallbacks(distribution.image.script(plan)),
    ]) {
      const [section] = /\[okd-lab-origin\][^[]*/.exec(script) ?? [""];
      assert.deepEqual(yumAddresses(section).slice(2), [OTHER]);
      assert.match(section, /^failovermethod=priority\nenabled=1\ngpgcheck=1$/m);
    }
    assert.ok(
      !distribution.image.mirrors(plan).join().includes(OTHER),
      "it must not hide that the vaults are out of reach",
    );
  });

  it("is not added to the user's own mirror", () => {
    const own = blueprint({ sources: { rpms: "https://mirror.test/7" } }, "test").plan;
    assert.deepEqual(yumAddresses(distribution.guest.prepare(own, own.nodes[0])), ["https://mirror.test/7"]);
  });
});

describe("the cache's names", () => {
  it("are those of the first release for the sandbox's guest image", () => {
    const today = entriesOf(requirementsOf(blueprint({ distribution: "kubernetes" }, "test"), "lab"));
    assert.ok(today.includes("debian-guest-image-be538b0863fd2220"), today.join());
  });

  // As version 0.1.0 computes them. With others, its caches and bundles would be of no use.
  const released: [string[], string[]][] = [
    [[], ["prepared-image-889dbfa842f04876", "quay.io-coreos-etcd-v3.2.32-b5d5acf479ce7b85"]],
    [
      ["monitoring", "service-catalog", "metrics-server"],
      ["prepared-image-c5e4e5566e7acd87", "docker.io-openshift-prometheus-v2.3.2-b6ae9a1de96c647c"],
    ],
  ];
  for (const [components, entries] of released) {
    it(`are those of the first release for OKD, with ${components.length} components`, () => {
      const today = entriesOf(requirementsOf(blueprint({ install: { components } }, "test"), "lab"));
      for (const entry of entries) assert.ok(today.includes(entry), entry);
    });
  }
});
