import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { Project } from "../support/project";
import { scenario } from "../support/scenario";

scenario("a lab that was built with a proxy from the environment", () => {
  const project = new Project("sandbox");
  const master01 = { role: "master", cpus: 2, memory: "3GiB" };
  const shell = (proxy: string, exempt: string) => Object.assign(project.env, { HTTPS_PROXY: proxy, NO_PROXY: exempt });

  // The engine and its state are real. The plugin of `lab diff` has the real check and diff, and builds nothing.
  before(async () => {
    project.configure({ nodes: { master01 } });
    await project.enter();
    const path = join(project.root, "plugins");
    mkdirSync(path);
    const providers = ["okd-lab", "command", "kubernetes"].map((name) => ({ name, path }));
    for (const { name } of providers)
      symlinkSync(join(project.folder, "cli/diff/plugin"), join(path, `pulumi-resource-${name}`));
    project.edit("Pulumi.yaml", (text) => stringify({ ...parse(text), plugins: { providers } }));
    shell("http://me:proxy-hush@office.test:3128", ".corp.test,192.168.125.159");
    await project.up();
  });
  after(() => project.lab("destroy", "--yes", "--skip-preview"));

  it("shows no change in a shell that has none, and holds the password as a secret", async () => {
    shell("", "");
    await project.run("pulumi", "preview", "--expect-no-changes");
    assert.doesNotMatch(await project.run("pulumi", "stack", "export"), /proxy-hush/);
  });

  it("previews a new worker's proxy step, and nothing for the master but its hosts file", async () => {
    project.configure({ nodes: { master01, node01: {} } });
    const changes = await project.changes();
    assert.ok(changes.includes("create Script lab-node01-proxy"));
    assert.deepEqual(
      changes.filter((line) => !line.includes("node01")),
      [
        "update Command lab-master01-hosts",
        "update Health lab-health",
        "update Network lab-network",
        "update Preflight lab-preflight",
      ],
    );
  });
});
