import assert from "node:assert/strict";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mock } from "node:test";
import execa from "execa";
import showPlan from "../../cli/commands/plan";
import { scratchFolder } from "../support/project";

describe("the lab command", () => {
  const cwd = scratchFolder();
  const env = { OKD_LAB_HOME: join(cwd, "home"), OKD_LAB_CACHE: join(cwd, "cache") };
  const lab = (...args: string[]) => execa(join(process.cwd(), "scripts/lab"), args, { cwd, env, reject: false });
  /** What `plan` prints, without the start of a process. */
  const planOf = (config: string, json = false) => {
    const printed = mock.method(console, "log", () => undefined);
    mock.method(console, "error", () => undefined);
    try {
      showPlan({ stack: "dev", args: [], from: cwd, config, json });
      return printed.mock.calls.map((call) => call.arguments[0]).join("\n");
    } finally {
      mock.restoreAll();
    }
  };

  it("prints a plan as one JSON document", async () => {
    const { distribution, domain, nodes } = JSON.parse((await lab("plan", "-s", "sandbox", "--json")).stdout);
    assert.deepEqual([distribution, domain, nodes.length], ["kubernetes", "sandbox.test", 3]);
    const fields = "name fqdn role address mac cpus memoryMiB diskGiB images";
    assert.equal(Object.keys(nodes[0]).join(" "), fields);
  });

  it("renders the classic example's hosts", async () => {
    const { stdout } = await lab("render", "hosts", "--config", join(process.cwd(), "examples/Pulumi.classic.yaml"));
    assert.match(
      stdout,
      /^192\.168\.122\.159 master01\.okd\.com console\.apps\.okd\.com .*\n.*158 node01.*\n.*160 node02\.okd\.com$/,
    );
  });

  for (const example of readdirSync("examples").filter((name) => name.endsWith(".yaml"))) {
    it(`accepts ${example}`, () => {
      assert.match(planOf(join("examples", example)), /^NODE +ROLE[^]* master /m);
    });
  }

  it("refuses bad config with status 2 before it sets anything up", async () => {
    writeFileSync(join(cwd, "bad.yaml"), "config:\n  okd-lab:domian: a\n  okd-lab:nodes: {a: {}}\n");
    const { exitCode, stdout, stderr } = await lab("up", "--yes", "--config-file", "bad.yaml");
    assert.deepEqual([exitCode, stdout], [2, ""]);
    assert.match(stderr, /^error: .*bad\.yaml has 2 problems:\n.*domian.*\n.*no master.*$/);
    assert.ok(!existsSync(env.OKD_LAB_HOME) && !existsSync(env.OKD_LAB_CACHE));
  });

  it("reads one lab from a stack file however it is saved", () => {
    const plain =
      "config:\n  okd-lab:domain: a.test\n  okd-lab:nodes:\n    m: {role: master, cpus: 4, memory: 16GiB}\n";
    const loose =
      "\ufeffconfig:\r\n  okd-lab:domain: A.Test.\r\n  okd-lab:nodes:\r\n    M: {role: MASTER, cpus: '4', memory: 16384 mb}\r\n";
    const plans = [plain, loose, Buffer.from(loose, "utf16le"), Buffer.from(loose, "utf16le").swap16()].map(
      (content, index) => {
        writeFileSync(join(cwd, `${index}.yaml`), content);
        return planOf(join(cwd, `${index}.yaml`), true);
      },
    );
    const [first, ...others] = plans.map((printed) => JSON.parse(printed));
    assert.deepEqual(others, [first, first, first]);
  });

  it("takes 250 nodes, and refuses one more or a file over 1 MiB", () => {
    const withNodes = (count: number) => {
      const workers = Array.from({ length: count - 1 }, (_, index) => [
        `w${index}`,
        { address: `10.1.1.${index + 2}` },
      ]);
      const nodes = { m: { role: "master" }, ...Object.fromEntries(workers) };
      const config = { "okd-lab:network": { cidr: "10.1.0.0/16" }, "okd-lab:nodes": nodes };
      writeFileSync(join(cwd, "many.yaml"), JSON.stringify({ config }));
      return planOf(join(cwd, "many.yaml"));
    };
    assert.equal(withNodes(250).match(/ (master|worker) /g)?.length, 250);
    assert.throws(() => withNodes(251), { exitStatus: 2, message: /nodes has 251 nodes, over the limit of 250/ });
    assert.throws(() => planOf("/dev/zero"), { exitStatus: 2, message: /is over the limit of 1 MiB/ });
  });

  const misuse = [
    "frobnicate",
    "destroy sandbox --yes",
    "init _x",
    "plan --jsn",
    "render x",
    "ssh",
    "up -s typo",
    "up --config okd-lab:domain=a.test",
    "destroy -s ../a",
    "plan --config none",
    "diagnose /bin/sh",
    "support --output /",
  ];
  for (const args of misuse) {
    it(`gives status 2 and no stack trace for: ${args}`, async () => {
      const { exitCode, stderr } = await lab(...args.split(" "));
      assert.equal(exitCode, 2);
      assert.match(stderr, /^error: /);
      assert.doesNotMatch(stderr, /\n\s+at /);
    });
  }

  it("fails when its output cannot be written, but not when its reader leaves early", async () => {
    const shell = (line: string) => execa("bash", ["-o", "pipefail", "-c", line], { env, reject: false });
    const full = await shell("scripts/lab render inventory >/dev/full");
    assert.equal(full.exitCode, 1);
    assert.match(full.stderr, /^error: Cannot write to standard output: ENOSPC/);
    const early = await shell("exec 3> >(:); wait $!; scripts/lab render inventory >&3");
    assert.deepEqual([early.exitCode, early.stderr], [0, ""]);
  });

  it("never advises npx for itself, which would fetch a stranger's package", async () => {
    const { stdout, exitCode } = await execa(
      "git",
      ["grep", "-nE", "npx( -[a-z-]+)* okd-lab", "--", ":!CHANGELOG.md"],
      {
        reject: false,
      },
    );
    assert.deepEqual([stdout, exitCode], ["", 1]);
  });

  it("has no salt or secret in a stack file that git holds", async () => {
    const grep = ["grep", "--cached", "-lE", "^encryptionsalt:|secure: ", "--", "*Pulumi.*.yaml"];
    assert.equal((await execa("git", grep, { reject: false })).exitCode, 1);
  });
});
