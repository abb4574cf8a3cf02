import assert from "node:assert/strict";
import { cpSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../support/project";

describe("lab diff, with no hypervisor, state or passphrase", () => {
  const project = new Project("dev");
  const secrets = (password: string) => (text: string) =>
    `encryptionsalt: v1:theirs\n${text.replace(/^encryptionsalt.*\n|^ {2}okd-lab:adminPassword.*\n/gm, "")}  okd-lab:adminPassword: {secure: ${password}}\n`;
  const refused = async (pattern: RegExp, ...args: string[]) => {
    const { exitCode, stderr } = await project.attempt("scripts/lab", ["diff", ...args]);
    assert.match(stderr, pattern);
    assert.equal(exitCode, 2);
  };

  before(async () => {
    project.edit("Pulumi.dev.yaml", secrets("v1:one"));
    await project.commit();
  });
  afterEach(() => project.revert());

  it("is empty for a change of comments, and leaves the working tree as it was", async () => {
    project.edit("Pulumi.dev.yaml", (text) => `# more\n${text}`);
    project.edit("components/lab.ts", (text) => `// more\n${text}`);
    const tree = () => project.run("bash", "-c", "git status --porcelain --ignored; git diff HEAD");
    const before = await tree();
    assert.deepEqual(JSON.parse(await project.lab("diff", "HEAD", "--json")), { changes: [], refusals: [] });
    assert.equal(await tree(), before);
  });

  it("leads with what must not be missed, and shows config, code and script changes as text", async () => {
    const nodes = { master01: { role: "master" }, node01: { cpus: 4 }, node03: {} };
    project.edit("Pulumi.dev.yaml", secrets("v1:two"));
    const variables = {
      debug_level: "``` </details>",
      oreg_auth_user: "me-hush",
      oreg_auth_password: "one-hush",
      db_pass1: { secure: "v1:three" },
      my_settings: [{ bindPassword: "two-hush", url: "https://u:three-hush@host" }],
    };
    const sources = { rpms: "http://mirror-hush.test/four-hush", installer: "http://h/a.tgz?private_token=five-hush" };
    project.configure({ nodes, install: { variables }, sources });
    project.edit("components/distributions/okd/guest/prepare.sh", (text) => `${text}echo more\n`);
    project.edit("components/distributions/okd/images.ts", (text) => text.replace("etcd:v3.2.32", "etcd:v3.2.33"));
    const shown = await project.lab("diff", "HEAD", "--markdown");
    const headlines = [
      "any snapshot that the lab has can never be restored",
      "node02 loses its disk",
      "the installer runs again",
      "node01 restarts",
      "node02 is removed",
      "node03 is added",
    ];
    assert.deepEqual(shown.match(/(?<=^- \*\*).*(?=\*\*$)/gm), headlines);
    assert.match(shown, /\| update \| `lab-admin` /);
    assert.match(shown, /<summary>inventory<\/summary>\n\n````diff\n[^]*\+ +debug_level: "``` <\/details>"/);
    assert.match(shown, /\+ +oreg_auth_password: \[set\]\n/);
    assert.match(shown, /\+baseurl=\[secret\]\n/);
    assert.doesNotMatch(shown, /hush/);
    assert.match(shown, /<summary>hosts file on master01, node01<[^]*\n-192\.168\.123\.160 node02/);
    assert.match(shown, /<summary>prepare script on master01\b[^]*\n\+echo more/);
    assert.match(shown, /<summary>images on master01<[^]*\n\+quay\.io\/coreos\/etcd:v3\.2\.33/);
  });

  it("gives every refusal, with what would be lost, beside the other changes", async () => {
    const nodes = { master01: { role: "master" }, node01: { disk: "40GiB" } };
    project.configure({ nodes, install: { variables: { osm_cluster_network_cidr: "10.0.0.0/14" } } });
    const { changes, refusals } = JSON.parse(await project.lab("diff", "HEAD", "--json"));
    assert.equal(refusals.length, 2);
    assert.match(
      refusals[0],
      /cannot shrink to 40GiB.* lose all that is on node01 with: scripts\/lab rebuild node01 --stack dev/,
    );
    assert.match(refusals[1], /osm_cluster_network_cidr would change .* lose the cluster and every disk/);
    assert.deepEqual(
      changes.filter(({ losesData }: { losesData: boolean }) => losesData),
      [{ resource: "lab-node02-disk", type: "Volume", op: "delete", node: "node02", losesData: true }],
    );
  });

  it("runs no provider of the user's for real", async () => {
    const marker = join(project.root, "made");
    const local = `import { local } from "@pulumi/command";\nnew local.Command("mine", { create: "touch ${marker}" });\n`;
    project.edit("index.ts", () => local);
    await project.commit();
    project.edit("index.ts", () => local.replace("touch", "touch -c"));
    assert.match(await project.lab("diff", "HEAD"), /update +mine +command:local:Command/);
    assert.match(await project.fails("ls", marker), /No such file/);
    await project.run("git", "reset", "--hard", "HEAD~");
  });

  it("parses a ConfigGroup, and names each function and component of another provider that it does not run", async () => {
    const program = (replicas: number) => `import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
const yaml = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: ${replicas}}}";
new k8s.yaml.ConfigGroup("mine", { yaml });
new k8s.helm.v3.Chart("chart", { path: "nowhere" });
k8s.core.v1.Service.get("found", "default/kubernetes");
void pulumi.runtime.invoke("command:local:run", { command: "false" });
new pulumi.ComponentResource("kubernetes:yaml/v2:ConfigFile", "remote", {}, {}, true);
`;
    project.edit("index.ts", () => program(1));
    await project.commit();
    project.edit("index.ts", () => program(2));
    const shown = await project.lab("diff", "HEAD").finally(() => project.run("git", "reset", "--hard", "HEAD~"));
    assert.match(shown, /update +web +kubernetes:apps\/v1:Deployment\n\nweb\n-spec.replicas: 1\n\+spec.replicas: 2$/);
    const notRun = ["command:local:run", "kubernetes:helm:template", "kubernetes:yaml/v2:ConfigFile"];
    assert.deepEqual(shown.match(/\S+(?= is not run here)/g), notRun);
  });

  it("shows what changes of users and manifests, with their losses and without their text", async () => {
    const write = (file: string, text: string) => writeFileSync(join(project.folder, file), text);
    const pod = (tag: string) =>
      `{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{image: "web:${tag}", args: [hush${tag}]}]}}`;
    write("app.yaml", `${pod("1")}\n---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}`);
    write("private.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {key: hush}}");
    project.edit(".gitignore", (text) => `${text}\nprivate.yaml\n`);
    project.configure({ users: { student: { count: 2 } }, manifests: ["app.yaml", "private.yaml"] });
    await project.commit();
    write("app.yaml", pod("2"));
    project.configure({ users: { student: { count: 1 } } });
    const shown = await project.lab("diff", "HEAD").finally(() => project.run("git", "reset", "--hard", "HEAD~"));
    assert.match(shown, /! the claim data in default is deleted, with its files/);
    assert.match(shown, /! the project student02 is deleted, with all that is in it/);
    assert.match(shown, /\n-student02$/);
    assert.match(shown, /\+spec.containers.0.image: web:2\n/);
    assert.match(shown, /\+spec.containers.0.args.0: \[changed\]/);
    assert.doesNotMatch(shown, /hush|Secret|passwords script/);
  });

  it("does not write through a stack file or a project file that is a link", async () => {
    const files = ["Pulumi.yaml", "Pulumi.dev.yaml"];
    for (const name of files) {
      renameSync(join(project.folder, name), join(project.root, name));
      symlinkSync(join(project.root, name), join(project.folder, name));
    }
    await project.commit();
    const texts = () => files.map((name) => readFileSync(join(project.root, name), "utf8"));
    const before = texts();
    assert.match(await project.lab("diff", "HEAD"), /no change/);
    assert.deepEqual(texts(), before);
    await project.run("git", "reset", "--hard", "HEAD~");
  });

  it("fails, also among all stacks, when the ref's program crashes", async () => {
    project.edit("index.ts", () => "process.exit(3);\n");
    await project.commit();
    assert.equal((await project.attempt("scripts/lab", ["diff", "HEAD", "--all"])).exitCode, 1);
    await project.run("git", "reset", "--hard", "HEAD~");
  });

  it("names an unknown ref, and a stack that one side lacks", async () => {
    await refused(/git knows no commit nowhere/, "nowhere");
    await refused(/no Pulumi\.typo\.yaml, neither here nor at HEAD/, "HEAD", "-s", "typo");
    cpSync(project.stackFile, join(project.folder, "Pulumi.more.yaml"));
    await refused(/stack more is new since HEAD/, "HEAD", "-s", "more");
    for (const stack of ["dev", "sandbox"]) rmSync(join(project.folder, `Pulumi.${stack}.yaml`));
    await refused(/stack dev has been removed since HEAD, which leaves its lab running/, "HEAD");
    assert.equal((await project.lab("diff", "HEAD", "--all", "--markdown")).match(/No preview/g)?.length, 3);
  });

  it("names the side whose config is invalid", async () => {
    writeFileSync(project.stackFile, "config:\n  okd-lab:domian: a\n  okd-lab:adminUser: a b\n");
    await refused(
      /In the working tree, Pulumi\.dev\.yaml has 2 problems:\n.*adminUser.*\n.*Did you mean domain\?$/,
      "HEAD",
    );
    await project.commit();
    await project.run("git", "checkout", "HEAD~", "--", "Pulumi.dev.yaml");
    await refused(
      /No lab can be built from HEAD.* Pulumi\.dev\.yaml has 2 problems:\n.*adminUser.*\n.*Did you mean domain\?$/,
      "HEAD",
    );
  });

  it("says when a shallow clone lacks the ref", async () => {
    await project.commit();
    const shallow = new Project("dev", join(project.root, "shallow"));
    await project.run("git", "clone", "-q", "--depth=1", `file://${project.folder}`, shallow.folder);
    symlinkSync(join(project.folder, "node_modules"), join(shallow.folder, "node_modules"));
    await shallow.run("touch", "-d", "2000-01-01", "package-lock.json");
    assert.match(await shallow.fails("scripts/lab", "diff", "HEAD~"), /shallow and does not have HEAD~.*--unshallow/);
  });
});
