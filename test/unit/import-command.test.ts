import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { clustersFolder } from "../support/clusters";
import { Project } from "../support/project";

describe("lab import", function () {
  this.timeout(60_000);
  let project: Project;
  let cwd: string;
  before(() => {
    project = new Project("twin");
    cwd = clustersFolder();
  });
  after(() => [project.root, cwd].forEach((folder) => rmSync(folder, { recursive: true })));

  const lab = (args: string, env = {}) =>
    project.attempt(join(project.folder, "scripts/lab"), ["import", ...args.split(" ")], {
      cwd,
      env: { ...project.env, ...env },
    });

  it("writes nothing when a certificate is missing", async () => {
    writeFileSync(join(cwd, "lost.ini"), "[masters]\nm1 openshift_additional_ca=/nowhere/ca.crt my_password=hush\n");
    const { exitCode, stderr } = await lab("lost.ini --stack twin");
    assert.equal(exitCode, 2);
    assert.match(stderr, /openshift_additional_ca: \/nowhere\/ca.crt/);
    assert.ok(!existsSync(project.stackFile) && !existsSync(join(project.root, "home")));
  });

  it("writes the notes as JSON and as comments, and encrypts the secrets", async () => {
    const { exitCode, stdout, all = "" } = await lab("enterprise.ini --stack twin --json");
    assert.equal(exitCode, 0, all);
    const { file, notes } = JSON.parse(stdout);
    const text = readFileSync(file, "utf8");
    assert.equal(file, project.stackFile);
    assert.doesNotMatch(all + text, /hush/);
    assert.match(text, /^encryptionsalt: v1:[^]*bindPassword:\s+secure: v1:/m);
    const comments = text.match(/^#.*/gm)!.join("").replace(/#\s*/g, " ");
    for (const { name, reason } of notes) assert.ok(comments.includes(name) && comments.includes(reason), name);
  });

  it("overwrites no stack's file, under either ending", async () => {
    writeFileSync(join(project.folder, "Pulumi.short.yml"), "mine");
    const before = readdirSync(project.folder);
    const { exitCode, stderr } = await lab("origin-3.9.ini --stack short");
    assert.equal(exitCode, 2);
    assert.match(stderr, /Pulumi.short.yml already exists.*--stack twin/);
    assert.deepEqual(readdirSync(project.folder), before);
  });

  it("leaves the secrets out where the backend has keys of its own, and says how to set them", async () => {
    const { stdout } = await lab("enterprise.ini --stack cloud --json", {
      PULUMI_BACKEND_URL: "https://pulumi.invalid",
    });
    const text = readFileSync(JSON.parse(stdout).file, "utf8");
    assert.doesNotMatch(text, /hush|secure:|encryptionsalt|bindPassword:/);
    assert.match(
      stdout,
      /--secret --path '?okd-lab:install.variables.openshift_master_identity_providers\[1\].bindPassword/,
    );
  });
});
