import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { obtain } from "../../provider/cache";
import { scratchFolder } from "../support/project";
import { fc } from "../support/property";
import { ansible29 } from "./ansible";
import { ansiblesListing, ansiblesYaml, ourListing } from "./inventory-judge";
import { hostWord, iniValue, layeredInventory, type Tree, yamlValue } from "./random-inventories";

const FIXTURES = ["ini/hosts", "yaml/hosts.yml", "json/hosts.json", "layers/hosts", "folder"];

function inFolder(tree: Tree, check: (folder: string) => void) {
  const folder = scratchFolder();
  try {
    for (const [path, text] of Object.entries(tree)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
    check(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

describe("the inventory reader, beside the real ansible-inventory", function () {
  this.timeout(600_000);
  let ansible: string;
  before(async () => (ansible = await obtain(ansible29, console.error)));
  const agrees = (path: string) => assert.deepEqual(ourListing(path), ansiblesListing(ansible, path));

  for (const fixture of FIXTURES) {
    it(`reads the fixture ${fixture}`, () => agrees(join("test/unit/inventories", fixture)));
  }

  it("reads the listing that people are told to save from a dynamic inventory", () => {
    const original = "test/unit/inventories/ini/hosts";
    inFolder({ "hosts.yml": ansiblesYaml(ansible, original) }, (folder) => {
      agrees(folder);
      assert.deepEqual(ourListing(folder).groups, ourListing(original).groups);
    });
  });

  it("gives random groups, ranges and files of variables the same precedence", () => {
    fc.assert(
      fc.property(layeredInventory, (tree) => inFolder(tree, agrees)),
      { numRuns: 60, endOnFailure: true },
    );
  });

  // Ansible takes a second to start, so each run has many values. The difference names the one at fault.
  const forms: [string, fc.Arbitrary<string>, (values: string[]) => string[]][] = [
    ["a vars section", iniValue, (values) => ["h", "[all:vars]", ...values.map((value, at) => `v${at}=${value}`)]],
    ["a host's line", hostWord, (values) => values.map((value, at) => `h v${at}=${value} last=${at}`)],
    ["YAML", yamlValue, (values) => ["all:", " hosts:", "  h:", ...values.map((value, at) => `   v${at}: ${value}`)]],
  ];
  for (const [form, value, lines] of forms) {
    it(`reads random values in ${form}`, () => {
      const many = fc.array(value, { minLength: 1000, maxLength: 1000 });
      fc.assert(
        fc.property(many, (values) => inFolder({ hosts: lines(values).join("\n") }, agrees)),
        { numRuns: 5, endOnFailure: true },
      );
    });
  }

  // Each line of the index has a folder beside the index, a tab, and the inventory's path in that folder.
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
