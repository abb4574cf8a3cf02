import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, join } from "node:path";
import { ensureToolchain } from "../../cli/setup";
import { builtArtefacts } from "../../cli/setup/built";
import { PLUGINS } from "../../cli/setup/official";
import type { RemoteFile } from "../../common/artefact";
import { cachePath } from "../../common/paths";
import { artefactEntry } from "../../provider/cache";
import { DEFAULT_IMAGES } from "../fixtures/images";
import { archiveOf, writeFiles } from "../support/file-server";
import { Project, scratchFolder } from "../support/project";
import { startRegistry } from "../support/registry";
import { scenario } from "../support/scenario";
import { itWithBuiltPulumi } from "../support/toolchain";

/** A project that finds the tests' CLI on the PATH, outside its own cache, and so takes it for the user's. */
async function projectWithOwnPulumi() {
  await ensureToolchain(console.error);
  const project = new Project("dev");
  const own = { OKD_LAB_TOOLCHAIN: "", OKD_LAB_CACHE: scratchFolder(), PULUMI_HOME: scratchFolder() };
  Object.assign(project.env, own, {
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
  });
  return project;
}

scenario("lab setup", () => {
  let registry: Awaited<ReturnType<typeof startRegistry>>;
  let project: Project;
  let sources: object;
  const installed = (name: string, version: string) =>
    join(project.env.PULUMI_HOME ?? "", `plugins/resource-${name}-v${version}/pulumi-resource-${name}`);
  const putInCache = (file: RemoteFile, content: string | Buffer) =>
    writeFiles(join(project.env.OKD_LAB_CACHE ?? "", "artefacts"), {
      [`${artefactEntry(file)}/file`]: content,
      [`${artefactEntry(file)}.json`]: JSON.stringify({ name: file.name, recipe: file.url }),
    });

  before(async () => {
    project = await projectWithOwnPulumi();
    registry = await startRegistry(5011, [...new Set(Object.values(DEFAULT_IMAGES).flat())]);
    const guestImage = join(project.root, "guest.qcow2");
    await project.run("qemu-img", "create", "-f", "qcow2", guestImage, "1G");
    const installer = writeFiles(scratchFolder(), { "roles/openshift_control_plane/tasks/main.yml": "" });
    sources = { guestImage, installer, images: registry.url };
    project.configure({ sources });
  });
  after(() => registry?.stop());

  it("fails while the user's own Pulumi lacks a plugin that cannot be had", async () => {
    const said = await project.fails("scripts/lab", "setup");
    assert.match(said, /error: Could not download the checksum list of the Pulumi kubernetes plugin/);
    assert.doesNotMatch(said, /All is there/);
  });

  it("installs both plugins from their releases, and refuses one that is not the published program", async () => {
    for (const { name, archive } of PLUGINS) {
      assert.ok(archive.published && "list" in archive.published);
      const bytes = await archiveOf({ [`pulumi-resource-${name}`]: `published ${name}` }, "-z");
      putInCache(archive, bytes);
      const sum = createHash("sha256").update(bytes).digest("hex");
      putInCache(archive.published.list, `${sum}  ${basename(archive.url)}\n`);
    }
    assert.match(await project.succeeds("scripts/lab", "setup"), /All is there/);
    for (const { name, version } of PLUGINS)
      assert.equal(readFileSync(installed(name, version), "utf8"), `published ${name}`);

    writeFileSync(installed("command", "1.2.1"), "another");
    assert.match(await project.fails("scripts/lab", "setup"), /resource-command is not the program that Pulumi has/);
  });

  itWithBuiltPulumi("says that the built Pulumi cannot finish an OKD lab", async () => {
    const built = new Project("dev");
    built.configure({ sources });
    // The real cache has the built Pulumi, and must not get this test's images.
    const cache = project.env.OKD_LAB_CACHE ?? "";
    for (const entry of builtArtefacts().map(artefactEntry)) {
      for (const name of [entry, `${entry}.json`])
        symlinkSync(cachePath("artefacts", name), join(cache, "artefacts", name));
    }
    built.env.OKD_LAB_CACHE = cache;
    assert.match(await built.fails("scripts/lab", "setup"), /error: OKD needs Pulumi's official release/);
  });
});

describe("a backend of the user's own", () => {
  let project: Project;
  before(async () => {
    project = await projectWithOwnPulumi();
    mkdirSync(join(project.root, "shared"));
    project.env.PULUMI_BACKEND_URL = `file://${project.root}/shared`;
    project.configure({ sources: { client: project.root } });
  });

  it("makes no stack without a terminal or a passphrase, and names the variable", async () => {
    assert.match(await project.fails("scripts/lab", "env"), /no terminal to ask on\.\nSet PULUMI_CONFIG_PASSPHRASE/);
    assert.ok(!existsSync(join(project.root, "shared/.pulumi/stacks/okd-lab/dev.json")));
  });

  it("is reached by the documented S3 URL on a host that names no region", async () => {
    const signatures: string[] = [];
    const bucket = createServer(({ headers }, response) => {
      signatures.push(headers.authorization ?? "");
      response.writeHead(403).end();
    });
    await once(bucket.listen(0, "127.0.0.1"), "listening");
    const [documented = ""] = /s3:\/\/[^'\s]+/.exec(readFileSync("docs/guides/shared-state.md", "utf8")) ?? [];
    const url = new URL(documented.replace("BUCKET", "team").replace("REGION", "eu-west-1"));
    url.searchParams.set("endpoint", `http://127.0.0.1:${(bucket.address() as AddressInfo).port}`);
    url.searchParams.set("use_path_style", "true");
    const env = {
      PATH: process.env.PATH,
      HOME: scratchFolder(),
      PULUMI_BACKEND_URL: url.href,
      PULUMI_SKIP_UPDATE_CHECK: "true",
      AWS_ACCESS_KEY_ID: "test",
      AWS_SECRET_ACCESS_KEY: "test",
      AWS_EC2_METADATA_DISABLED: "true",
    };
    const { all } = await project.attempt("pulumi", ["stack", "ls"], { env, extendEnv: false });
    bucket.close();
    assert.match(signatures[0] ?? "", /Credential=test\/\d+\/eu-west-1\/s3\//, all);
  });
});
