import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { clustersFolder } from "../support/clusters";
import { Project } from "../support/project";

const PASSWORD = "install.variables.openshift_master_identity_providers[1].bindPassword";
const HASH = 'install.variables.openshift_master_htpasswd_users["first.user"]';

describe("an imported stack's secrets, under the real Pulumi", function () {
  this.timeout(300_000);

  async function imported(variables: (root: string) => NodeJS.ProcessEnv = () => ({})) {
    const project = new Project("twin");
    mkdirSync(join(project.root, "shared"));
    Object.assign(project.env, variables(project.root));
    const { notes } = JSON.parse(await project.lab("import", join(clustersFolder(), "enterprise.ini"), "--json"));
    return { project, reasons: (notes as { reason: string }[]).map(({ reason }) => reason) };
  }

  const valueOf = (project: Project, path: string) => project.run("pulumi", "config", "get", "--path", path);

  it("are decrypted with the lab's own passphrase, in the stack that lab makes", async () => {
    const { project } = await imported();
    await project.lab("preview");
    await project.enter();
    assert.equal(await valueOf(project, PASSWORD), "hush-bind");
    assert.match(await valueOf(project, HASH), /^\$apr1\$hushhush/);
  });
});
