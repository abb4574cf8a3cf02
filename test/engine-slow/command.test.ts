import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { keyPair } from "../../provider/resources/credentials";
import { Project } from "../support/project";
import { scenario } from "../support/scenario";
import { type Guest, startGuest } from "../support/sshd";
import { officialPulumi } from "../support/toolchain";

scenario(`the remote.Command contract, against ${officialPulumi ? "the official plugin" : "our replacement"}`, () => {
  const project = new Project("dev");
  let guest: Guest;
  let args: Record<string, unknown>;

  const set = (more: object) => (project.env.ARGS = JSON.stringify((args = { ...args, ...more })));
  const trace = () => readFileSync(join(guest.folder, "home/trace"), "utf8").trim().split("\n");
  const up = ["pulumi", "up", "--yes", "--skip-preview"] as const;

  before(async () => {
    guest = await startGuest(2201);
    project.useProgram("test/engine/programs/command.ts");
    await project.enter();
    args = { connection: { ...guest.connection, user: undefined }, addPreviousOutputInEnv: false, triggers: ["a"] };
  });
  after(() => guest?.stop());

  it("runs nothing in a preview", async () => {
    set({ create: "echo create >>trace; cat; printf '\\n\\n'; echo $USER >&2", stdin: "it's $input" });
    assert.deepEqual(await project.changes(), ["create Command step", "create Stack okd-lab-dev"]);
    assert.ok(!existsSync(join(guest.folder, "home/trace")));
  });

  it("gives its inputs, and its output less one newline, as root by default and with a secret connection", async () => {
    await project.up();
    const { id, stdout, stderr, create } = await project.outputs();
    assert.match(id, /^step[0-9a-f]{8}$/);
    assert.deepEqual({ stdout, stderr, create }, { stdout: "it's $input\n", stderr: "root", create: args.create });
    assert.doesNotMatch(await project.run("pulumi", "stack", "export"), /PRIVATE KEY/);
  });

  it("does nothing when nothing changed, refreshed or not", async () => {
    await project.up("--refresh", "--expect-no-changes");
    assert.deepEqual(trace(), ["create"]);
  });

  it("runs create again for a changed input, and keeps its id", async () => {
    const { id } = await project.outputs();
    set({ stdin: "other" });
    await project.up();
    const after = await project.outputs();
    assert.deepEqual([after.id, after.stdout, trace()], [id, "other\n", ["create", "create"]]);
  });

  it("runs update instead, where there is one", async () => {
    set({ update: "echo update >>trace", delete: "echo delete >>trace" });
    await project.up();
    assert.deepEqual(trace().slice(2), ["update"]);
  });

  it("is replaced by a trigger, creating before it deletes", async () => {
    const { id } = await project.outputs();
    set({ triggers: ["b"] });
    await project.up();
    assert.notEqual((await project.outputs()).id, id);
    assert.deepEqual(trace().slice(3), ["create", "delete"]);
  });

  it("runs delete on destroy", async () => {
    await project.run("pulumi", "destroy", "--yes", "--skip-preview");
    assert.deepEqual(trace().slice(5), ["delete"]);
  });

  it("fails with the command, its status and its output, and leaves nothing in the state", async () => {
    set({ create: "echo out$((1+1)); echo err$((1+2)) >&2; exit 7" });
    const said = await project.fails(...up);
    for (const part of [/status 7: running "echo out/, /out2/, /err3/]) assert.match(said, part);
    assert.deepEqual(await project.changes(), ["create Command step"]);
  });

  it("refuses a server with another host key, after the given number of tries", async () => {
    const [, hostKey] = await keyPair();
    set({ create: "echo wrong >>trace", connection: { ...guest.connection, hostKey, dialErrorLimit: 1 } });
    assert.match(await project.fails(...up), /after 1 failed attempts/);
    assert.ok(!trace().includes("wrong"));
  });
});
