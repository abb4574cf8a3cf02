import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { makeProvider } from "../../provider/provider";
import { handlers } from "../../provider/resources";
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
