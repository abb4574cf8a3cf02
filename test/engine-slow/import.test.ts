import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { clustersFolder } from "../support/clusters";
import { Project } from "../support/project";

const PASSWORD = "install.variables.openshift_master_identity_providers[1].bindPassword";
const HASH = 'install.variables.openshift_master_htpasswd_users["first.user"]';

describe("an imported stack's secrets, under the real Pulumi", function () {
  this.timeout(300_000);

  /** Gives the reasons of the notes. */
  async function importInto(project: Project): Promise<string[]> {
    const { notes } = JSON.parse(await project.lab("import", join(clustersFolder(), "enterprise.ini"), "--json"));
    project.configure({ sources: { client: project.root } });
    return notes.map(({ reason }: { reason: string }) => reason);
  }

  function withOwnBackend() {
    const project = new Project("twin");
    mkdirSync(join(project.root, "shared"));
    project.env.PULUMI_BACKEND_URL = `file://${project.root}/shared`;
    return project;
  }

  const valueOf = (project: Project, path: string) => project.run("pulumi", "config", "get", "--path", path);

  it("open with the lab's own passphrase, and stay out of the preview", async () => {
    const project = new Project("twin");
    await importInto(project);
    const preview = await project.lab("preview", "--json");
    assert.match(preview, /lab-install/);
    assert.doesNotMatch(preview, /hush/);
    await project.enter();
    assert.equal(await valueOf(project, PASSWORD), "hush-bind");
    assert.match(await valueOf(project, HASH), /^\$apr1\$hushhush/);
  });

  it("open with the user's passphrase file, in the user's backend", async () => {
    const project = withOwnBackend();
    project.env.PULUMI_CONFIG_PASSPHRASE_FILE = join(project.root, "phrase");
    writeFileSync(project.env.PULUMI_CONFIG_PASSPHRASE_FILE, "süß und geheim\n");
    await importInto(project);
    await project.enter();
    assert.equal(await valueOf(project, PASSWORD), "hush-bind");
  });

  it("are set by the commands in the notes, where import has no passphrase", async () => {
    const project = withOwnBackend();
    const commands = (await importInto(project)).flatMap((reason) => /pulumi config set .*/.exec(reason) ?? []);
    project.env.PULUMI_CONFIG_PASSPHRASE = "later";
    await project.enter();
    for (const command of commands) await project.run("bash", "-c", `echo typed | ${command}`);
    assert.equal(await valueOf(project, PASSWORD), "typed");
    assert.equal(await valueOf(project, HASH), "typed");
  });
});
