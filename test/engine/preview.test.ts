import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../support/project";
import { scenario } from "../support/scenario";
import { itWithBuiltPulumi, itWithOfficialPulumi } from "../support/toolchain";

scenario("with no hypervisor and no network", () => {
  const project = new Project("dev");

  it("lab preview lists every step of dev, and leaves the stack file and the host as they were", async () => {
    const before = readFileSync(project.stackFile, "utf8");
    const { steps } = JSON.parse(await project.lab("preview", "--json", "--yes"));
    const names = steps.map(({ urn }: { urn: string }) => urn.split("::")[3]);
    const ofNodes = ["master01", "node01", "node02"].flatMap((node) =>
      ["", "-disk", "-seed", "-power", "-hosts", "-prepare", "-preload"].map((step) => node + step),
    );
    const rest =
      "network pool image prerequisites install node01-membership node02-membership admin cluster-admin login health";
    for (const step of [...ofNodes, ...rest.split(" ")]) assert.ok(names.includes(`lab-${step}`), step);
    assert.equal(readFileSync(project.stackFile, "utf8"), before);
    assert.ok(!existsSync(join(project.root, "home/hypervisor")));
  });

  it("the other commands say that there is no lab yet", async () => {
    assert.equal(JSON.parse(await project.lab("status", "--json")).healthy, false);
    assert.match(await project.fails("scripts/lab", "kubeconfig"), /no admin user yet/);
    assert.match(await project.fails("scripts/lab", "ssh", "master01"), /has no machines/);
    await project.run("scripts/lab", "destroy", "--stack", "sandbox", "--yes");
    assert.match(await project.fails("scripts/lab", "destroy", "-s", "sandbx", "--yes"), /pick a stack: dev, sandbox/);
  });

  it("uses the project's backend, makes no stack there for a preview, and sets a shell up despite bad config", async () => {
    const team = new Project("organization/dev");
    const stack = join(team.folder, "shared/.pulumi/stacks/okd-lab/dev.json");
    mkdirSync(join(team.folder, "shared"));
    team.edit("Pulumi.yaml", (text) => `${text}backend: { url: "file://./shared" }\n`);
    team.env.PULUMI_CONFIG_PASSPHRASE = "team";
    assert.match(await team.fails("scripts/lab", "preview"), /backend has no stack dev .* nothing was made/);
    assert.ok(!existsSync(stack));

    const text = "config:\n    okd-lab:addons: {registry: {url: r.test, user: me}}   # no password yet\n";
    team.edit("Pulumi.dev.yaml", () => text);
    await team.enter();
    assert.ok(existsSync(stack) && !existsSync(join(team.root, "home/state")));
    assert.equal(readFileSync(join(team.folder, "Pulumi.dev.yaml"), "utf8"), text);
    await team.run("pulumi", "config", "set", "--secret", "--path", "addons.registry.password", "hush");
  });

  it("lab up says how to reach a hypervisor that does not answer", async () => {
    project.configure({
      libvirtUri: `qemu+unix:///system?socket=${project.root}/none`,
      sources: { client: project.root },
    });
    assert.match(await project.fails("scripts/lab", "up", "--yes"), /Cannot reach libvirt at[^]*correct libvirtUri/);
  });

  it("plain pulumi keeps secret config out of a preview", async () => {
    await project.enter();
    await project.run("pulumi", "config", "set", "--secret", "adminPassword", "hush-one");
    await project.run(
      "pulumi",
      "config",
      "set",
      "--secret",
      "--path",
      "install.variables.oreg_auth_password",
      "hush-two",
    );
    const shown = await project.run("pulumi", "preview", "--diff");
    assert.match(shown, /inventory *: \[secret\]/);
    assert.doesNotMatch(shown, /hush-/);
  });

  itWithBuiltPulumi("plain pulumi up refuses OKD with the Pulumi that was built, before its first step", async () => {
    const said = await project.fails("pulumi", "up", "--yes", "--skip-preview");
    assert.match(said, /OKD needs Pulumi's official release/);
    assert.doesNotMatch(said, /lab-preflight|lab-credentials/);
  });

  // The built language host reads no options from Pulumi.yaml. It is never run without the variable.
  itWithOfficialPulumi("plain pulumi spends no time on a type check, also where lab env was not run", async () => {
    delete project.env.PULUMI_NODEJS_TRANSPILE_ONLY;
    project.edit("index.ts", (text) => `${text}const wrongType: number = "text";\n`);
    assert.match(await project.run("pulumi", "preview"), /\d+ to create/);
  });

  it("plain pulumi reports all config problems at once", async () => {
    project.configure({ domian: "x", machine: { memory: "2GiB" } });
    assert.match(
      await project.fails("pulumi", "preview"),
      /2 problems:\s+- domian .*Did you mean domain\?\s+- machine\.memory is 2GiB/,
    );
  });
});
