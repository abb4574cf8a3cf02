import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { blueprint } from "../../distributions";
import { needsOf } from "../../distributions/needs";
import { allOkdSources } from "../../distributions/okd/all-sources";
import { repositories } from "../../distributions/okd/sources";
import { referencesOf } from "../../plan/fallbacks";
import { readStackFile } from "../../plan/stack-file";

describe("the list of all OKD's sources", () => {
  const all = allOkdSources();

  it("has every download, repository and image of each example", () => {
    const labs = readdirSync("examples")
      .map((name) => `examples/${name}`)
      .map((file) => blueprint(readStackFile(readFileSync(file, "utf8"), file).raw, file))
      .filter(({ plan }) => plan.distribution === "okd");
    assert.ok(labs.length > 3);
    for (const lab of labs) {
      const { artefacts, client, images } = needsOf(lab, "test");
      assert.deepEqual(all.downloads, [...artefacts, client]);
      const addresses = repositories(lab.plan).match(/https:\S+/g) ?? [];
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
