import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { entryName } from "../../common/artefact";
import { writeFiles } from "../support/file-server";
import { Project, scratchFolder } from "../support/project";

describe("cache prune", () => {
  it("keeps the download of an encrypted source", async () => {
    const project = new Project("dev");
    const url = "http://127.0.0.1:9/a.tgz?private_token=hush";
    await project.enter();
    await project.setSecret("sources.installer", url);
    const folder = scratchFolder();
    const [needed, unused] = [url, "another"].map((recipe) => entryName("installer", recipe));
    for (const entry of [needed, unused])
      writeFiles(join(folder, "artefacts"), { [`${entry}/file`]: "", [`${entry}.json`]: '{"name": "installer"}' });
    const env = { ...project.env, OKD_LAB_TOOLCHAIN: "", OKD_LAB_CACHE: folder };
    const pruned = await project.attempt("scripts/lab", ["cache", "prune", "--yes"], { env });
    assert.equal(pruned.exitCode, 0, pruned.all);
    assert.deepEqual(readdirSync(join(folder, "artefacts")), [needed, `${needed}.json`]);
  });
});
