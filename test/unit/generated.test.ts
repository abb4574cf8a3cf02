import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import Ajv from "ajv";
import { parse } from "yaml";
import { generated } from "../../scripts/generate";

describe("what is made from the schema and the rules", () => {
  it("is up to date", async () => {
    for (const [path, text] of await generated())
      assert.equal(readFileSync(path, "utf8"), text, "run: npm run generate");
  });

  it("lets an editor accept our stack files, and refuse a typo or a wrong kind", () => {
    const valid = new Ajv({ allowUnionTypes: true }).compile(
      JSON.parse(readFileSync("package/stack.schema.json", "utf8")),
    );
    const files = [
      "Pulumi.dev.yaml",
      "Pulumi.sandbox.yaml",
      ...readdirSync("examples").map((name) => `examples/${name}`),
    ];
    for (const file of files) assert.ok(valid(parse(readFileSync(file, "utf8"))), file);
    assert.ok(valid({ config: { "okd-lab:adminPassword": { secure: "v1:a" }, "other:key": 1 } }));
    for (const config of [
      { "okd-lab:domian": "a" },
      { "okd-lab:machine": { memory: 8 } },
      { "okd-lab:nodes": { a: { role: "b" } } },
    ]) {
      assert.ok(!valid({ config }), JSON.stringify(config));
    }
  });
});
