import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { makeProvider } from "../../provider/provider";
import { handlers } from "../../provider/resources";
import { parseRecord } from "../../provider/snapshots/records";
import { register } from "../support/mocks";

/** The inputs of the default lab's resources in version 0.1.0, with the mocks' ids and without long texts. */
const RELEASED = JSON.parse(readFileSync("test/fixtures/released/0.1.0.json", "utf8")) as Record<
  string,
  { type: string; inputs: object }
>;

describe("a lab that an earlier release has built", () => {
  it("keeps every VM, disk and install", async () => {
    const provider = makeProvider("0", handlers, async () => undefined);
    const { found } = await register({});
    for (const [name, { type, inputs }] of Object.entries(RELEASED)) {
      const [urn, now] = [`urn:pulumi:dev::okd-lab::${type}::${name}`, found.get(name)];
      assert.equal(now?.type, type, name);
      assert.deepEqual((await provider.check?.(urn, inputs, now.inputs))?.failures, [], name);
      assert.equal((await provider.diff?.("", urn, inputs, now.inputs))?.changes, false, name);
    }
  });
});

describe("a snapshot's record", () => {
  const text = readFileSync("test/fixtures/released/snapshot-1.json", "utf8");

  it("of format 1 opens whole", () => assert.deepEqual(parseRecord(text, "a.json"), JSON.parse(text)));
  it("that was cut off is none", () => assert.equal(parseRecord(text.slice(0, 90), "a.json"), undefined));
  it("of a later format stops the command, which would otherwise sweep it away", () =>
    assert.throws(() => parseRecord(text.replace('"format": 1', '"format": 2'), "a.json"), /format 2.*Upgrade/));
});
