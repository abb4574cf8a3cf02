import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { obtain } from "../../provider/cache";
import { ansible29 } from "./ansible";
import { ansiblesListing, ourListing } from "./inventory-judge";

describe("the inventory reader, beside the real ansible-inventory", function () {
  this.timeout(300_000);
  let ansible: string;
  before(async () => (ansible = await obtain(ansible29, console.error)));
  const agrees = (path: string) => assert.deepEqual(ourListing(path), ansiblesListing(ansible, path));

  const index = process.env.INVENTORIES;
  if (!index) {
    it.skip("reads other people's inventories (skipped, since INVENTORIES names no index file)");
    return;
  }
  for (const line of readFileSync(index, "utf8").trim().split("\n")) {
    const [folder = "", path = ""] = line.split("\t");
    it(`reads ${folder}/${path}`, () => agrees(join(dirname(index), folder, path)));
  }
});
