import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { appendFileSync, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { blueprint } from "../../components/distributions";

describe("the sets of users in the password file", () => {
  const { plan, distribution } = blueprint({}, "test");
  const passwords = distribution.access.passwords(plan) ?? assert.fail("The default lab has passwords.");
  let folder: string;
  const file = () => join(folder, "htpasswd");
  const run = (script: string) =>
    promisify(execFile)("bash", ["-c", script.replace("/etc/origin/master/htpasswd", file())]);
  const entries = () => readFileSync(file(), "utf8").split("\n").filter(Boolean).sort();
  beforeEach(() => (folder = mkdtempSync(join(tmpdir(), "htpasswd-"))));
  afterEach(() => rmSync(folder, { recursive: true }));

  it("makes a set exactly what it is given, and keeps the admin, other sets and users added by hand", async () => {
    await run(passwords.storeAdmin("admin", "$2y$a"));
    appendFileSync(file(), "by-hand:h\n");
    await run(passwords.store("one", { ann: "1", "b.b o'b": "$2b$2" }));
    await run(passwords.store("two", { cy: "3" }));
    assert.deepEqual(entries(), ["admin:$2y$a", "ann:1", "b.b o'b:$2y$2", "by-hand:h", "cy:3"]);
    await run(passwords.store("one", { ann: "4" }));
    assert.deepEqual(entries(), ["admin:$2y$a", "ann:4", "by-hand:h", "cy:3"]);
    await run(passwords.store("one", {}));
    assert.deepEqual(entries(), ["admin:$2y$a", "by-hand:h", "cy:3"]);
    assert.equal(statSync(file()).mode & 0o777, 0o600);
  });

  it("keeps a user who has moved to another set, or has become the admin", async () => {
    await run(passwords.store("one", { ann: "1", bob: "2" }));
    await run(passwords.storeAdmin("bob", "3"));
    await run(passwords.store("two", { ann: "4" }));
    await run(passwords.store("one", {}));
    assert.deepEqual(entries(), ["ann:4", "bob:3"]);
  });

  it("loses no entry when several sets are stored at once", async () => {
    const sets = ["a", "b", "c", "d", "e", "f", "g", "h"];
    await Promise.all(sets.map((set) => run(passwords.store(set, { [set]: "x" }))));
    assert.deepEqual(
      entries(),
      sets.map((set) => `${set}:x`),
    );
  });
});
