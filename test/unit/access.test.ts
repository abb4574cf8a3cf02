import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import type { RawConfig } from "../../components/config/schema";
import { blueprint } from "../../components/distributions";
import { labDestinations } from "../../components/distributions/destinations";
import { summary } from "../../components/distributions/summary";
import { register } from "../support/mocks";

describe("a tunnel's destinations", () => {
  const places = (raw: RawConfig) => {
    const lab = blueprint({ ...raw, allowUndersized: true }, "test");
    const nameAt = (address: string) => lab.plan.nodes.find((node) => node.address === address)?.name;
    return labDestinations(lab).map(({ address, port }) => `${nameAt(address)}:${port}`);
  };

  it("are the API on every master and the load balancer, and the router", () => {
    const master = { role: "master" };
    const nodes = { m1: master, m2: master, m3: master, lb: { role: "lb" }, infra: { role: "infra" }, node01: {} };
    const expected = ["m1:8443", "m2:8443", "m3:8443", "lb:8443", "infra:80", "infra:443"];
    assert.deepEqual(places({ nodes }).sort(), expected.sort());
  });

  it("have the lab's registry and KubeSphere's console, and no server outside the lab", () => {
    const added = (addons: object) =>
      places({ distribution: "kubernetes", kubernetesVersion: "1.17", addons }).slice(3);
    assert.deepEqual(added({ registry: true, kubesphere: { registry: "http://images.test:5000" } }), [
      "master01:5000",
      "master01:30880",
    ]);
    assert.deepEqual(added({ registry: { url: "https://192.0.2.10:5000" }, nfs: true }), []);
  });

  it("stay out of the kubeconfig, and of every resource that a change of them would run again", async () => {
    const { found } = await register({ libvirtUri: "qemu+ssh://far/system", addons: { registry: true } });
    const holders = [...found].filter(([, { inputs }]) => JSON.stringify(inputs).includes("destinations"));
    assert.deepEqual(
      holders.map(([name]) => name),
      ["lab-api"],
    );
  });
});

describe("the advice on the cluster's CA", () => {
  const texts = { summary: summary(blueprint({}, "test"), "dev"), page: readFileSync("docs/guides/access.md", "utf8") };
  for (const [name, text] of Object.entries(texts)) {
    it(`in the ${name} names only a trust that is limited to the lab`, () => {
      assert.match(text, /curl --cacert/);
      assert.match(text, /out of the system's trust store/);
      assert.doesNotMatch(text, /update-ca-|ca-certificates|ca-trust|CA to trust/);
    });
  }
});
