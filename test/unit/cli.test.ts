import assert from "node:assert/strict";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import { installAdvice } from "../../host/packages";
import { scratchFolder } from "../support/project";

describe("the lab command", () => {
  const cwd = scratchFolder();
  const env = { OKD_LAB_HOME: join(cwd, "home"), OKD_LAB_CACHE: join(cwd, "cache") };
  const lab = (...args: string[]) => execa(join(process.cwd(), "scripts/lab"), args, { cwd, env, reject: false });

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
    it(`accepts ${example}`, async () => {
      assert.equal((await lab("plan", "--config", join(process.cwd(), "examples", example))).exitCode, 0);
    });
  }

  it("refuses bad config with status 2 before it sets anything up", async () => {
    writeFileSync(join(cwd, "bad.yaml"), "config:\n  okd-lab:domian: a\n  okd-lab:nodes: {a: {}}\n");
    const { exitCode, stdout, stderr } = await lab("up", "--yes", "--config-file", "bad.yaml");
    assert.deepEqual([exitCode, stdout], [2, ""]);
    assert.match(stderr, /^error: .*bad\.yaml has 2 problems:\n.*domian.*\n.*no master.*$/);
    assert.ok(!existsSync(env.OKD_LAB_HOME) && !existsSync(env.OKD_LAB_CACHE));
  });

  const misuse = [
    "frobnicate",
    "destroy sandbox --yes",
    "init _x",
    "plan --jsn",
    "render x",
    "ssh",
    "up -s typo",
    "destroy -s ../a",
    "plan --config none",
  ];
  for (const args of misuse) {
    it(`gives status 2 and no stack trace for: ${args}`, async () => {
      const { exitCode, stderr } = await lab(...args.split(" "));
      assert.equal(exitCode, 2);
      assert.match(stderr, /^error: /);
      assert.doesNotMatch(stderr, /\n\s+at /);
    });
  }

  it("names the packages of missing programs, for apt and for dnf", () => {
    assert.match(installAdvice(["virsh", "skopeo"], "apt-get"), /sudo apt-get install .* libvirt-clients skopeo$/);
    assert.match(installAdvice(["virsh", "qemu-img"], "dnf"), /sudo dnf install -y libvirt-client qemu-img$/);
  });

  it("has no salt or secret in a stack file that git holds", async () => {
    const grep = ["grep", "--cached", "-lE", "^encryptionsalt:|secure: ", "--", "*Pulumi.*.yaml"];
    assert.equal((await execa("git", grep, { reject: false })).exitCode, 1);
  });
});
