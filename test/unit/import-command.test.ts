import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { mock } from "node:test";
import importInventory from "../../cli/commands/import";
import { type Invocation, readBlueprint } from "../../cli/invocation";
import { stateFile } from "../../cli/setup/local-state";
import { clustersFolder } from "../support/clusters";

describe("lab import", function () {
  this.timeout(20_000);
  const [cwd, env] = [process.cwd(), { ...process.env }];
  let from: string;
  beforeEach(() => {
    from = clustersFolder();
    mkdirSync(join(from, "project"));
    process.chdir(join(from, "project"));
    writeFileSync("Pulumi.yaml", "name: okd-lab\n");
    Object.assign(process.env, { OKD_LAB_HOME: join(from, "home"), PULUMI_HOME: join(from, "pulumi") });
  });
  afterEach(() => {
    process.chdir(cwd);
    for (const name of ["OKD_LAB_HOME", "PULUMI_HOME", "PULUMI_BACKEND_URL"]) Reflect.deleteProperty(process.env, name);
    Object.assign(process.env, env);
    rmSync(from, { recursive: true });
  });

  /** Gives all that it printed, with standard output last. */
  function lab(inventory: string, more: Partial<Invocation> = {}) {
    const streams = [mock.method(console, "error", () => undefined), mock.method(console, "log", () => undefined)];
    try {
      importInventory({ stack: "twin", args: [inventory], from, ...more });
      return streams.flatMap((stream) => stream.mock.calls.map((call) => call.arguments.join()));
    } finally {
      for (const stream of streams) stream.mock.restore();
    }
  }

  it("writes the notes as JSON and as comments, and encrypts the secrets", () => {
    const printed = lab("enterprise.ini", { json: true });
    const { file, notes } = JSON.parse(printed.at(-1) ?? "");
    const text = readFileSync(file, "utf8");
    assert.doesNotMatch(printed + text, /hush/);
    assert.match(text, /^encryptionsalt: v1:[^]*bindPassword:\s+secure: v1:/m);
    const comments = text.replace(/\n#\s*/g, " ").split("\n")[0];
    assert.ok(notes.length > 30);
    for (const { name, reason } of notes) assert.ok(comments.includes(name) && comments.includes(reason), name);
  });

  it("gives a second twin a range and a domain of its own", () => {
    const [first, second] = ["one", "two"].map((stack) => {
      lab("origin-3.9.ini", { stack });
      return readBlueprint({ stack, args: [], from }).plan;
    });
    assert.notEqual(first.network.cidr, second.network.cidr);
    assert.deepEqual([first.domain, second.domain], ["one.test", "two.test"]);
  });

  it("writes nothing when a certificate is missing", () => {
    rmSync(join(from, "certs/site.key"));
    assert.throws(() => lab("enterprise.ini"), /keyfile: .*certs\/site.key\n.*--drop-missing-files/);
    assert.deepEqual(readdirSync("."), ["Pulumi.yaml"]);
    assert.ok(!existsSync(join(from, "home")));
  });

  it("takes over no stack that has a file, a link or a lab", () => {
    writeFileSync("Pulumi.twin.yml", "mine");
    assert.throws(() => lab("origin-3.9.ini"), /Pulumi.twin.yml already exists.*--stack twin2$/);
    symlinkSync("elsewhere", "Pulumi.link.yaml");
    assert.throws(() => lab("origin-3.9.ini", { stack: "link" }), /already exists/);
    const state = stateFile({ project: "okd-lab", stack: "built" });
    mkdirSync(dirname(state), { recursive: true });
    writeFileSync(state, JSON.stringify({ checkpoint: { latest: { resources: [{}] } } }));
    assert.throws(() => lab("origin-3.9.ini", { stack: "built" }), /still has a lab/);
    assert.deepEqual(readdirSync(".").sort(), ["Pulumi.link.yaml", "Pulumi.twin.yml", "Pulumi.yaml"]);
  });

  it("leaves the secrets out where the backend has keys of its own, and gives each command on one line", () => {
    process.env.PULUMI_BACKEND_URL = "https://pulumi.invalid";
    const printed = lab("enterprise.ini").join("\n");
    assert.doesNotMatch(readFileSync("Pulumi.twin.yaml", "utf8"), /hush| secure:|encryptionsalt|bindPassword:/);
    assert.match(printed, /^ +pulumi config set --stack twin --secret --path '.*providers\[1\].bindPassword'$/m);
  });
});
