import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { blueprint } from "../../components/distributions";
import { twinOf } from "../../components/import";
import { readInventory } from "../../components/import/inventory";
import { clustersFolder } from "../support/clusters";
import { Project } from "../support/project";
import { InventedLab } from "./invented-lab";

/** Each line of the index has a folder beside it and an inventory in that folder, with a tab between them. */
function listedIn(index: string) {
  const rows = readFileSync(index, "utf8").split("\n").filter(Boolean);
  return rows.map((row) => row.split("\t")).map(([folder, file]) => [folder, join(dirname(index), folder, file)]);
}

describe("an imported inventory passes plan and the real installer's checks", function () {
  this.timeout(600_000);
  let project: Project;
  let stacks = 0;
  before(() => (project = new Project("dev")));

  async function check(path: string, { allNodes = false, dropMissingFiles = false } = {}) {
    const stack = `twin${++stacks}`;
    const flags = [allNodes ? ["--all-nodes"] : [], dropMissingFiles ? ["--drop-missing-files"] : []].flat();
    await project.run("scripts/lab", "import", path, "--stack", stack, ...flags);
    const planned = JSON.parse(await project.run("scripts/lab", "plan", "--stack", stack, "--json"));

    // The installer needs the secrets in plain text, which the file does not have.
    const twin = twinOf(readInventory(path), { stack, from: project.folder, allNodes, dropMissingFiles });
    const lab = blueprint(twin.config(String), path);
    const names = (nodes: { fqdn: string }[]) => nodes.map(({ fqdn }) => fqdn);
    assert.deepEqual(names(lab.plan.nodes), names(planned.nodes));
    const invented = await InventedLab.create(lab);
    const inventory = lab.distribution.installer.inventory(lab.plan);
    const { exitCode, output } = await invented.playbook(inventory, "/stand-ins/first-phases.yml");
    assert.equal(exitCode, 0, output.slice(-3000));
    assert.match(output, /Health Check +: Complete/);
  }

  for (const file of ["enterprise.ini", "origin-3.9.ini", "one-machine.yml"]) {
    it(`our own ${file}`, () => check(join(clustersFolder(), file)));
  }
  it("our own origin-3.9.ini with all of its nodes", () =>
    check(join(clustersFolder(), "origin-3.9.ini"), { allNodes: true }));

  const index = process.env.INVENTORIES;
  if (!index) it.skip("other people's (skipped: INVENTORIES does not name an index of them)");
  for (const [name, path] of index ? listedIn(resolve(index)) : []) {
    it(`the listed ${name}`, () => check(path, { dropMissingFiles: true }));
  }
});
