import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Project } from "../support/project";
import { scenario } from "../support/scenario";

const TWO_LABS = `
import * as kubernetes from "@pulumi/kubernetes";
import { Lab } from "okd-lab";

const old = new Lab("old", { nodes: { one: { role: "master" } } });
const next = new Lab("next", { distribution: "kubernetes", network: { cidr: process.env.CIDR }, adminPassword: old.adminPassword });
new kubernetes.core.v1.Namespace("mine", {}, { provider: next.provider, deletedWith: next });
export const addresses: string[] = [old.apiUrl, next.apiUrl];
// @ts-expect-error -- the arguments have types
export const wrong = () => new Lab("wrong", { distribution: "other" });
`;

const names = (preview: string): string[] =>
  JSON.parse(preview).steps.map(({ urn }: { urn: string }) => urn.split("::")[3]);

scenario("the installed package", () => {
  const fromGit = new Project("dev", join(tmpdir(), "lab-from-git"));

  for (const project of [new Project("dev", join(tmpdir(), "lab-from-tarball")), fromGit]) {
    it(`previews the project that init wrote in ${project.folder.split("/").at(-1)}`, async () => {
      const preview = await project.lab("preview", "--json");
      assert.ok(names(preview).includes("lab-login"));
      assert.match(preview, /"name": "lab-from-\w+-[0-9a-f]{6}-dev-master01"/);
      assert.match(await project.lab("status"), /Next: node_modules\/\.bin\/okd-lab up/);
    });
  }

  it("previews with plain pulumi, with config set the usual way, from a subfolder too", async () => {
    await fromGit.enter();
    await fromGit.run("pulumi", "config", "set", "okd-lab:domain", "mine.test");
    await fromGit.run("pulumi", "config", "set", "adminUser", "boss");
    await fromGit.run("pulumi", "config", "set", "unrelated", "value");
    assert.match(await fromGit.run("pulumi", "preview"), /"boss"[^]*master01\.mine\.test/);
    assert.match(
      await fromGit.run("env", "-C", "vendor", "../node_modules/.bin/okd-lab", "render", "hosts"),
      /master01\.mine\.test/,
    );
  });

  it("has types, and makes two labs and the user's own resource in one stack", async () => {
    writeFileSync(join(fromGit.folder, "index.ts"), TWO_LABS);
    await fromGit.run("node_modules/.bin/tsc", "--noEmit");
    const found = names(await fromGit.run("env", "CIDR=192.168.130.0/24", "pulumi", "preview", "--json"));
    for (const name of ["old-one", "old-login", "next-node02", "next-login", "mine"])
      assert.ok(found.includes(name), name);
    assert.match(await fromGit.fails("pulumi", "preview"), /The Labs old and next overlap/);
  });

  it("refuses to init over someone's files, and says when there is no project", async () => {
    assert.match(await fromGit.fails(fromGit.command, "init", "vendor"), /is not an empty folder/);
    const outside = new Project("dev", join(tmpdir(), "git"));
    assert.match(
      await outside.fails(outside.command, "up"),
      /There is no Pulumi\.yaml .* node_modules\/\.bin\/okd-lab init/,
    );
  });
});
