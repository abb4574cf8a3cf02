import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { publicSources } from "../../cli/setup/public-sources";
import type { Artefact } from "../../common/artefact";
import { addressesOf, referencesOf } from "../../common/fallbacks";
import { fullImageName } from "../../common/images";
import { COMPONENTS } from "../../components/config/install-settings";
import type { RawConfig } from "../../components/config/schema";
import { readStackFile } from "../../components/config/stack-file";
import { blueprint } from "../../components/distributions";
import { requirementsOf } from "../../components/distributions/requirements";

function addressesIn(artefact: Artefact): string[] {
  if (artefact.kind === "build") return Object.values(artefact.needs ?? {}).flatMap(addressesIn);
  if (artefact.kind === "git") return [artefact.url];
  return artefact.kind === "download" ? addressesOf(artefact) : [];
}

/** All that the lab takes from a place that its stack file does not name itself. */
function publicNeeds(raw: RawConfig) {
  const lab = blueprint({ ...raw, sources: undefined }, "test");
  const { artefacts, client, images, mirrors } = requirementsOf(lab, "test");
  const named = [...lab.plan.extraImages, ...(lab.plan.addons.registry?.images ?? [])];
  const ours = [...images, ...Object.values(lab.distribution.guest.tools(lab.plan))].filter(
    ({ name, setting }) => !setting && !named.includes(name),
  );
  return [
    ...[...artefacts, client].flatMap(addressesIn),
    ...mirrors,
    ...ours.flatMap(({ from }) => (from.kind === "registry" ? referencesOf(from.reference) : [])),
  ];
}

describe("the list of public sources", () => {
  const sources = publicSources();
  const addresses = sources.map(({ address }) => address);
  const unlisted = (raw: RawConfig) => publicNeeds(raw).filter((address) => !addresses.includes(address));

  const examples = readdirSync("examples").map((name) => `examples/${name}`);
  for (const file of ["Pulumi.dev.yaml", "Pulumi.sandbox.yaml", ...examples]) {
    it(`has all that ${file} needs`, () => {
      assert.deepEqual(unlisted(readStackFile(readFileSync(file, "utf8"), file).raw), []);
    });
  }

  it("has every component, and the add-ons' other choices on both distributions", () => {
    const addons = { etcd: { operatorVersion: "0.9.3" }, nfs: { provisioner: "dynamic" }, registry: true };
    const okd = { addons, install: { components: [...COMPONENTS] }, allowUndersized: true };
    const kubernetes = { addons, distribution: "kubernetes", kubernetesVersion: "1.17" };
    for (const raw of [okd, kubernetes]) {
      assert.ok(publicNeeds(raw).includes("quay.io/coreos/etcd-operator:v0.9.3"));
      assert.deepEqual(unlisted(raw), []);
    }
  });

  it("has Pulumi, both plugins and their checksum lists, each at both of its addresses", () => {
    for (const file of [
      /pulumi-v3.*gz$/,
      /-kubernetes-v.*gz$/,
      /-command-v.*gz$/,
      /kubernetes_.*txt$/,
      /command_.*txt$/,
    ]) {
      const hosts = addresses.filter((address) => file.test(address)).map((address) => new URL(address).host);
      assert.deepEqual(hosts, ["github.com", "get.pulumi.com"], String(file));
    }
  });

  it("has each image by its full name, which is the form that a registry can be asked for", () => {
    const images = sources.filter(({ kind }) => kind === "image").map(({ address }) => address);
    assert.deepEqual(images.map(fullImageName), images);
  });
});
