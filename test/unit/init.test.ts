import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { projectProgram } from "../../cli/setup/new-project";
import * as library from "../../package/index.js";

describe("the program that init writes", () => {
  it("imports all that this checkout's does, and the package exports it", () => {
    const imported = (program: string) =>
      [...program.matchAll(/^import \{ (.*) \}/gm)].flatMap(([, names = ""]) => names.split(", "));
    const program = projectProgram();
    assert.deepEqual(program.match(/from ".*"/g), ['from "okd-lab"']);
    assert.deepEqual(imported(program), imported(readFileSync("index.ts", "utf8")));
    assert.ok(imported(program).includes("asStackOutputs"));
    for (const name of imported(program)) assert.equal(typeof library[name as keyof typeof library], "function", name);
  });
});
