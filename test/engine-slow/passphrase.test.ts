import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ensureToolchain } from "../../cli/setup";
import { Project } from "../support/project";
import { scenario } from "../support/scenario";

scenario("a command on a terminal, with a backend of the user's own and no passphrase in its environment", () => {
  let project: Project;
  before(async () => {
    await ensureToolchain(console.error);
    project = new Project("dev");
    mkdirSync(join(project.root, "shared"));
    project.env.PULUMI_BACKEND_URL = `file://${project.root}/shared`;
    project.configure({ sources: { client: project.root } });
  });

  /** Runs a lab command on a terminal, and types each answer once its question stands there. */
  async function onTerminal(verb: string, ...answers: string[]) {
    const args = ["--quiet", "--return", "--command", `scripts/lab ${verb}`, "/dev/null"];
    const child = project.attempt("script", args, { stdin: "pipe", timeout: 120_000 });
    let questions = 0;
    child.stdout?.on("data", (text: Buffer) => {
      if (/(stack dev|again): $/.test(String(text))) child.stdin?.write(answers[questions++] ?? "\x03");
    });
    const { exitCode, all = "" } = await child;
    assert.equal(questions, answers.length, all);
    assert.doesNotMatch(all, /hush/, "no passphrase shows");
    return { exitCode, all };
  }

  it("asks twice for a new stack's passphrase, which env does not print", async () => {
    const { exitCode, all } = await onTerminal("env", "hush-one\r", "hush-one\r");
    assert.equal(exitCode, 0, all);
    assert.match(all, /A new passphrase for the stack dev[^]*export KUBECONFIG=/);
  });

  it("still asks twice while the stack holds nothing that would show a typing error", async () => {
    const { exitCode, all } = await onTerminal("status", "hush-one\r", "hush-two\r");
    assert.match(all, /The two passphrases differ/);
    assert.equal(exitCode, 1);
  });

  it("asks once where the state has a secret, and says so when the answer is wrong or withheld", async () => {
    const env = {
      ...project.env,
      PULUMI_HOME: join(project.root, "plain"),
      PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
      PULUMI_CONFIG_PASSPHRASE: "hush-one",
    };
    const unsalted = readFileSync(project.stackFile);
    project.edit("index.ts", () => 'export const kept = require("@pulumi/pulumi").secret("text");');
    const up = await project.attempt("pulumi", ["up", "--stack", "dev", "--yes", "--skip-preview"], { env });
    assert.equal(up.exitCode, 0, up.all);
    writeFileSync(project.stackFile, unsalted);
    const right = await onTerminal("status", "hush-one\r");
    assert.equal(right.exitCode, 0, right.all);
    const wrong = await onTerminal("status", "hush-two\r");
    assert.match(wrong.all, /error: That is not the passphrase of the stack dev/);
    const withheld = await onTerminal("status", "\x03");
    assert.match(withheld.all, /error: No passphrase was given/);
    assert.deepEqual([wrong.exitCode, withheld.exitCode], [1, 1]);
  });
});
