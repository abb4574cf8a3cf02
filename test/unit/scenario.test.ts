import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import execa from "execa";
import { scratchFolder } from "../support/project";

const SUITES = `
const { scenario } = require(${JSON.stringify(resolve("test/support/scenario.ts"))});
const ran = (name) => () => console.log("ran " + name);
const broken = () => { throw new Error("broken"); };

scenario("with a broken step", () => {
  after(ran("the clean-up"));
  it("first", ran("first"));
  it("second", broken);
  it("third", ran("third"));
  describe("inner", () => {
    before(ran("a later set-up"));
    after(ran("a later clean-up"));
    it("fourth", ran("fourth"));
  });
});
scenario("with a broken set-up", () => {
  describe("one", () => {
    before(broken);
    after(ran("the inner clean-up"));
    it("fifth", ran("fifth"));
  });
  describe("two", () => it("sixth", ran("sixth")));
});
scenario("that works", () => it("seventh", ran("seventh")));
`;

describe("a scenario", () => {
  it("skips the steps after its first failure, says why, cleans up, and lets other suites run", async () => {
    const folder = scratchFolder();
    const file = join(folder, "suites.cjs");
    const result = join(folder, "result.json");
    writeFileSync(file, SUITES);
    const args = ["--no-color", "--reporter", "test/support/reporter.cjs", file];
    const { exitCode, stdout } = await execa("node_modules/.bin/mocha", args, {
      env: { RESULT: result },
      reject: false,
    });

    assert.deepEqual(stdout.match(/(?<=^ran ).*/gm), ["first", "the clean-up", "the inner clean-up", "seventh"]);
    assert.match(stdout, /- third \(skipped after the failure of: second\)/);
    assert.match(stdout, /- sixth \(skipped after the failure of: "before all" hook/);
    const { passes, pending, failed } = JSON.parse(readFileSync(result, "utf8"));
    assert.deepEqual([exitCode, passes, pending, failed.length], [2, 2, 3, 2]);
    assert.equal(failed[0].title, "scenario: with a broken step second");
  });
});
