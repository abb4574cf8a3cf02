import { isRpcSecret } from "@pulumi/pulumi/runtime/rpc";
import assert from "node:assert/strict";
import { addonsOf } from "../../components/addons";
import type { RawConfig } from "../../components/config/schema";
import { blueprint } from "../../components/distributions";
import { requirementsOf } from "../../components/distributions/requirements";
import { PROVERS } from "../../provider/addons";
import { register } from "../support/mocks";

describe("add-ons", () => {
  const on = (addons: unknown, more: RawConfig = {}) => addonsOf(blueprint({ addons, ...more }, "test"));

  it("are switched by true, false or their settings", () => {
    assert.deepEqual(
      on({ nfs: "true", registry: {}, etcd: false }).map(({ name }) => name),
      ["nfs", "registry"],
    );
  });

  const refused: [unknown, RegExp][] = [
    [
      { nfs: { server: "a", path: true } },
      /addons.nfs.path is true, but must be the path that the server exports: absolute.*mount point\.$/,
    ],
    [{ nfs: { server: "a", path: "nfs/data" } }, /path is "nfs\/data", but must be .* absolute/],
    [{ nfs: { server: "a:/srv" } }, /server is "a:\/srv", but must be the server's name or address alone/],
    [{ nfs: { server: "a" } }, /addons.nfs.path is needed with a server/],
    [{ nfs: { path: "/" } }, /addons.nfs.server is needed with a path/],
    [{ nfs: "yes please" }, /addons.nfs must be true, false, or a map/],
    [{ nsf: true }, /Did you mean nfs\?/],
    [{ registry: { url: "https://a", user: "me" } }, /addons.registry.password is missing/],
    [{ registry: { url: "https://me:hush@a" } }, /addons.registry.url must be a registry's URL/],
    [{ registry: { images: ["quay.io/a/b:1", "docker.io/a/b:1"] } }, /would take the place of another/],
  ];
  for (const [addons, message] of refused) {
    it(`refuse ${JSON.stringify(addons)}`, () =>
      assert.throws(
        () => on(addons),
        ({ message: said }: Error) => message.test(said),
      ));
  }

  it("take / as an export", () => {
    const [{ objects }] = on({ nfs: { server: "a", path: "/", volumes: 1 } });
    assert.deepEqual((objects[1][0].spec as { nfs: object }).nfs, { server: "a", path: "/okd-lab-okd.test/1" });
  });

  it("keep a proxy's password secret in every script", async () => {
    const { found } = await register({
      addons: { nfs: true, registry: true },
      proxy: { url: "http://me:proxy-hush@p:1" },
    });
    const holders = [...found].filter(([, { inputs }]) => JSON.stringify(inputs).includes("proxy-hush"));
    assert.ok(holders.some(([name]) => name === "lab-addon-nfs-check"));
    for (const [name, { inputs }] of holders) {
      for (const [key, value] of Object.entries(inputs)) {
        if (JSON.stringify(value)?.includes("proxy-hush")) assert.ok(isRpcSecret(value), `${name}.${key}`);
      }
    }
  });

  it("refuse a change of NFS that would take volumes from their claims", () => {
    const refusals = (nfs: object) => PROVERS.nfs.refusals?.(on({ nfs: true })[0].facts, on({ nfs })[0].facts).length;
    const changes = [{ volumes: 11 }, { volumes: 9 }, { provisioner: "dynamic" }, { server: "a", path: "/" }];
    assert.deepEqual(changes.map(refusals), [0, 1, 1, 1]);
  });

  it("object to a registry's CA file that holds none, before any VM is made", () => {
    const lab = blueprint({ addons: { registry: { url: "https://a", caFile: "README.md" } } }, "test");
    assert.match(requirementsOf(lab, "lab").fileProblems.join(), /caFile is README.md, where there is no certificate/);
  });

  it("change no other resource, and need no guest for a destroy", async () => {
    const { found: before } = await register({});
    const { found, nameOf } = await register({ addons: { nfs: { registry: true }, registry: true, etcd: true } });
    for (const [name, { inputs, options }] of found) {
      if (name.startsWith("lab-addon-"))
        assert.match(nameOf(options.deletedWith) ?? "", /^lab-(install|\w+-disk)$/, name);
      else if (!/preflight/.test(name)) assert.deepEqual(inputs, before.get(name)?.inputs, name);
    }
  });

  it("have the user's own servers checked before the installer runs", async () => {
    const { found, nameOf } = await register({
      addons: { nfs: { server: "a", path: "/" }, registry: { url: "http://a" } },
    });
    const waitsFor = (found.get("lab-prerequisites")?.options.dependsOn as unknown[]).map(nameOf);
    for (const step of ["nfs-server-check", "registry-own-check"])
      assert.ok(waitsFor.includes(`lab-addon-${step}`), step);
  });
});
