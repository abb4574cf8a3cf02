import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import cache from "../../cli/commands/cache";
import { entryName } from "../../common/artefact";
import { cachePath } from "../../common/paths";
import { blueprint } from "../../components/distributions";
import { requirementsOf } from "../../components/distributions/requirements";
import { addingBlobs, blobPath } from "../../provider/cache/blobs";
import { cached, forget } from "../../provider/cache/cache";
import { noteUse } from "../../provider/cache/usage";
import { useFileServer, writeFiles } from "../support/file-server";
import { scratchFolder } from "../support/project";

describe("the cache command", () => {
  useFileServer();
  const cwd = process.cwd();
  let unused: string;

  /** What it prints, on both streams. */
  async function lab(verb: string) {
    const [said, { log, error }] = [[] as string[], console];
    console.log = console.error = (line) => said.push(line);
    try {
      await cache({ stack: "dev", args: [verb], yes: true, from: "." });
    } finally {
      Object.assign(console, { log, error });
    }
    return said.join("\n");
  }

  beforeEach(async () => {
    process.chdir(writeFiles(scratchFolder(), { "Pulumi.yaml": "name: okd-lab\nruntime: nodejs\n" }));
    unused = await cached("old thing", 1, async () => undefined);
  });
  afterEach(() => process.chdir(cwd));

  it("prunes what we made, and neither lists nor removes anything else", async () => {
    const theirs = [
      "artefacts/thesis.docx",
      "artefacts/notes.json",
      "artefacts/notes/chapter",
      "artefacts/backup-0123456789abcdef/file",
      "artefacts/backup-0123456789abcdef.json",
      "partial/film.mkv",
      "partial/folder/file",
      "blobs/sha256/README",
      `blobs/sha256/${"a".repeat(64)}`,
      "blobs/sha256/folder/file",
      "labs/results.json",
      "sums/0123456789abcdef.json",
      "okd-lab-notes/file",
    ];
    writeFiles(cachePath(), Object.fromEntries(theirs.map((name) => [name, '{"name": "mine"}'])));
    const half = entryName("half", 1);
    await forget(half);
    writeFiles(cachePath(), {
      [`artefacts/${half}/file`]: "",
      [`partial/${half}`]: "",
      [`partial/${half}.headers`]: "",
    });
    const orphan = blobPath(`sha256:${"b".repeat(64)}`);
    await addingBlobs(async () => writeFileSync(orphan, "a layer of an image whose copy failed"));

    const said = await lab("prune");
    assert.match(said, /half-\w+ \(unfinished\)[^]*old thing[^]*Removed 2 entries/);
    assert.doesNotMatch(said, /thesis|notes|backup|film/);
    for (const name of theirs) assert.equal(readFileSync(cachePath(name), "utf8"), '{"name": "mine"}');
    assert.deepEqual([unused, orphan, cachePath("artefacts", half)].filter(existsSync), []);
    assert.deepEqual(readdirSync(cachePath("partial")), ["film.mkv", "folder"]);
  });

  for (const content of ["", '{"name": "a", "entr', "null", '{"name": "a"}']) {
    it(`lists, and prunes nothing, when a built lab's note is ${JSON.stringify(content)}`, async () => {
      await noteUse(requirementsOf(blueprint({}, "test"), "elsewhere-dev"));
      const note = cachePath("labs", readdirSync(cachePath("labs"))[0]);
      writeFileSync(note, content);
      assert.match(await lab("list"), /is damaged[^]*old thing .* perhaps a built lab/);
      await assert.rejects(lab("prune"), (error: Error) => error.message.includes(note));
      assert.ok(existsSync(unused));
      rmSync(note);
      assert.match(await lab("prune"), /Removed 1/);
    });
  }

  it("lists with an empty labs/x.json and a Pulumi.dev copy.yaml", async () => {
    writeFiles(cachePath(), { "labs/x.json": "" });
    writeFileSync("Pulumi.dev copy.yaml", "config: {}\n");
    assert.match(await lab("list"), /old thing/);
  });

  for (const text of ["config: [", "config:\n  okd-lab:nodez: 1\n"]) {
    it(`lists, and prunes nothing, with the stack file ${JSON.stringify(text)}`, async () => {
      writeFileSync("Pulumi.dev.yaml", text);
      assert.match(await lab("list"), /old thing .* perhaps Pulumi\.dev\.yaml/);
      await assert.rejects(lab("prune"), /removes none[^]*Correct Pulumi\.dev\.yaml/);
      assert.ok(existsSync(unused));
    });
  }
});
