import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { LocalWorkspace } from "@pulumi/pulumi/automation";
import { ensureToolchain } from "../../cli/setup";
import { PACKAGE_ROOT } from "../../common/paths";
import { stackConfig } from "../../components/args";
import { Lab } from "../../components/lab";
import { Project, scratchFolder } from "../support/project";

describe("secret config, with the real Pulumi", () => {
  it("leaves the state of a lab that exists, in an inline program, and changes no resource", async () => {
    await ensureToolchain(() => undefined);
    // The plugin of `lab diff` gives our providers' real verdicts, and builds nothing.
    const workDir = scratchFolder();
    const path = join(workDir, "plugins");
    mkdirSync(path);
    const providers = ["okd-lab", "command", "kubernetes"].map((name) => {
      symlinkSync(join(PACKAGE_ROOT, "cli/diff/plugin"), join(path, `pulumi-resource-${name}`));
      return { name, path };
    });
    const projectSettings = { name: "inline", runtime: "nodejs" as const, plugins: { providers } };
    const stack = await LocalWorkspace.createStack(
      { projectName: "inline", stackName: "dev", program: async () => void new Lab("lab", stackConfig()) },
      {
        workDir,
        projectSettings,
        pulumiHome: join(workDir, "home"),
        envVars: {
          PULUMI_BACKEND_URL: `file://${workDir}`,
          PULUMI_CONFIG_PASSPHRASE: "test",
          PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
          PULUMI_SKIP_CHECKPOINTS: "true",
          PULUMI_SKIP_UPDATE_CHECK: "true",
        },
      },
    );
    const upWith = async (secret: boolean) => {
      const config = {
        "okd-lab:nodes.master01.role": { value: "master" },
        "okd-lab:sources.rpms": { value: "http://mirror.test/one-hush", secret },
        "okd-lab:sources.guestImage": { value: "http://files.test/guest.qcow2?token=two-hush", secret },
        "okd-lab:install.variables.db_pass1": { value: "three-hush", secret },
      };
      await stack.setAllConfig(config, true);
      const { summary, stdout } = await stack.up({ diff: true });
      const state = await stack.workspace.pulumiCommand.run(
        ["stack", "export", "--stack", "dev"],
        workDir,
        stack.workspace.envVars,
      );
      return { changes: summary.resourceChanges, shown: stdout, state: state.stdout };
    };

    assert.match((await upWith(false)).state, /one-hush/);
    const { changes, shown, state } = await upWith(true);
    assert.deepEqual(Object.keys(changes ?? {}), ["same"]);
    assert.match(shown, /\d+ unchanged/);
    assert.doesNotMatch(shown, /-hush/);
    assert.deepEqual(state.match(/.*-hush.*/g), null);
  });

  it("reaches doctor as the real URL, which neither doctor nor the support archive shows", async () => {
    const asked: string[] = [];
    const server = createServer((request, response) => {
      asked.push(request.url ?? "");
      response.writeHead(404).end();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    try {
      const project = new Project("dev");
      project.configure({
        sources: {
          installer: `${origin}/a.tgz?private_token=one-hush`,
          rpms: `${origin}/two-hush`,
          images: `${origin}/three-hush`,
          client: project.root,
        },
        install: { variables: { db_pass1: "four-hush", openshift_hosted_my_accountkey: "five-hush" } },
      });
      await project.enter();
      const url = `${origin}/guest.qcow2?X-Amz-Signature=six-hush`;
      await project.run("pulumi", "config", "set", "--secret", "--path", "sources.guestImage", url);

      const said = await project.fails("scripts/lab", "doctor");
      assert.ok(asked.includes("/guest.qcow2?X-Amz-Signature=six-hush"), asked.join());
      assert.match(said, /Cannot get .*guest image/);
      assert.doesNotMatch(said, /six-hush|\[secret \w+\]/);

      const archive = await project.lab("support", "--output", join(project.root, "support.tgz"));
      const packed = await project.run("tar", "-xzOf", archive);
      assert.match(packed, /"db_pass1": "\[set\]"/);
      assert.match(packed, /Cannot get .*guest image/);
      assert.doesNotMatch(packed, /-hush/);
    } finally {
      server.close();
    }
  });
});
