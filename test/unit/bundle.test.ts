import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import { bundleEntries } from "../../cli/commands/bundle";
import { entryName } from "../../common/artefact";
import { digest } from "../../common/digest";
import { cachePath } from "../../common/paths";
import { blueprint } from "../../components/distributions";
import { requirementsOf } from "../../components/distributions/requirements";
import { artefactEntry } from "../../provider/cache";
import { blobPath } from "../../provider/cache/blobs";
import { exportBundle, importBundle } from "../../provider/cache/bundle";
import { cached, lockOf } from "../../provider/cache/cache";
import {
  findPreparedImage,
  hasPreparedImage,
  obtainBase,
  storePreparedImage,
} from "../../provider/cache/prepared-image";
import { listEntries, removeEntries } from "../../provider/cache/prune";
import { builtLabs, endUse, noteUse } from "../../provider/cache/usage";
import { tryLock } from "../../provider/host/lock";
import { useFileServer } from "../support/file-server";
import { scratchFolder } from "../support/project";

const quiet = () => undefined;
const sha256 = (data: string | Buffer) => createHash("sha256").update(data).digest("hex");
const contents = async () =>
  (await execa("find", [cachePath(), "-mindepth", "1", "-printf", "%P %y %m %l\\n"])).stdout
    .split("\n")
    .filter((line) => !/^locks|^okd-lab-blobs|^(artefacts|blobs)\S* d/.test(line))
    .sort();

function blob(content: unknown) {
  const text = JSON.stringify(content);
  mkdirSync(cachePath("blobs/sha256"), { recursive: true });
  writeFileSync(blobPath(`sha256:${sha256(text)}`), text);
  return { digest: `sha256:${sha256(text)}` };
}

/** An image with one layer of its own, and one that all share. */
async function image(name: string, recipe: unknown) {
  await cached(name, recipe, async (folder) => {
    writeFileSync(join(folder, "oci-layout"), "{}");
    const manifest = blob({ config: blob(name), layers: [blob("shared")] });
    writeFileSync(join(folder, "index.json"), JSON.stringify({ manifests: [manifest] }));
  });
  return entryName(name, recipe);
}

describe("the cache", () => {
  useFileServer();

  describe("as a bundle", () => {
    const ENTRY = "artefacts/a-0123456789abcdef";
    const file = join(scratchFolder(), "a bundle");
    const seal = (tar: Buffer, format = 1) =>
      Buffer.concat([Buffer.from(`okd-lab bundle ${format}\n`), tar, Buffer.from(sha256(tar))]);
    /** A whole bundle of what `script` makes and then packs. */
    const forged = async (script: string) => {
      const all = `mkdir -p ${ENTRY}; echo {} >${ENTRY}.json; echo x >x; ${script}`;
      return seal((await execa("sh", ["-ec", all], { cwd: scratchFolder(), encoding: null })).stdout);
    };

    it("arrives whole in another cache: programs, links and images", async () => {
      await cached("program", 1, async (folder) => {
        writeFileSync(join(folder, "run me"), "#!/bin/sh", { mode: 0o755 });
        symlinkSync("run me", join(folder, "link"));
      });
      await exportBundle([entryName("program", 1), await image("quay.io/a:1", 1)], file, quiet);
      const before = await contents();
      process.env.OKD_LAB_CACHE = scratchFolder();
      for (let round = 0; round < 2; round++) assert.equal((await importBundle(file, quiet)).length, 2);
      assert.deepEqual(await contents(), before);
    });

    it("opens in format 1, made by tar and sha256sum alone", async () => {
      writeFileSync(file, await forged(`echo kept >${ENTRY}/file; tar -c artefacts`));
      await importBundle(file, quiet);
      assert.equal(readFileSync(cachePath(ENTRY, "file"), "utf8"), "kept\n");
    });

    it("says that the disk is full when it fills at the last member", async function () {
      if ((await execa("unshare", ["-rm", "true"], { reject: false })).failed) {
        console.log("Skipped, because this user may not make the namespace that a small disk needs.");
        this.skip();
      }
      writeFileSync(file, await forged(`head -c 900000 /dev/urandom >${ENTRY}/file; tar -c ${ENTRY}.json ${ENTRY}`));
      const program = `require("./provider/cache/bundle").importBundle(process.argv[1], () => {}).catch((error) => console.log(error.message))`;
      const script =
        'mount -t tmpfs -o size=512k small "$OKD_LAB_CACHE" && node -r tsx/cjs -e "$@" && ls -A "$OKD_LAB_CACHE"';
      const { stdout } = await execa("unshare", ["-rm", "sh", "-c", script, "sh", program, file]);
      assert.match(stdout, /does not fit into .*Free some disk.*The cache was not changed\.$/);
    });

    it("takes no URL along from a record that has one", async () => {
      const url = "http://files.test/a.tgz?private_token=hush";
      await cached("installer", url, async (folder) => writeFileSync(join(folder, "file"), "content"));
      const entry = entryName("installer", url);
      writeFileSync(cachePath("artefacts", `${entry}.json`), JSON.stringify({ name: "installer", recipe: url }));
      await exportBundle([entry], file, quiet);
      assert.match(readFileSync(file, "latin1"), /"name":"installer"/);
      assert.doesNotMatch(readFileSync(file, "latin1"), /hush/);
    });

    const outside = scratchFolder();
    const good = () => forged(`echo content >${ENTRY}/file; tar -c artefacts`);
    const refused: [string, () => Promise<Buffer>, RegExp][] = [
      ["empty", async () => Buffer.alloc(0), /is not a bundle/],
      ["cut off", async () => (await good()).subarray(0, 3000), /is cut off/],
      [
        "damaged in a file",
        async () => Buffer.from((await good()).toString("latin1").replace("content", "cOntent"), "latin1"),
        /is damaged/,
      ],
      ["damaged in a header", async () => (await good()).fill(7, 30, 31), /is damaged/],
      ["newer", async () => seal(Buffer.alloc(1024), 2), /has the format 2, and this release reads 1/],
      ["with a path beside the entries", () => forged("tar -c artefacts x"), /does not belong in the cache \("x"\)/],
    ];
    const strays = {
      "with ..": "tar -cP --transform s,^x,../../x, artefacts x",
      "with an absolute path": `tar -cP --transform s,^x,${outside}/x, artefacts x`,
      "with a link that leaves": `ln -s ../../labs ${ENTRY}/l; tar -c artefacts`,
      "with a link through a link": `ln -s . ${ENTRY}/a; ln -s a/../x ${ENTRY}/b; tar -c artefacts`,
      "with a file under a link": `ln -s ${outside} ${ENTRY}/l; tar -c --transform s,^x,${ENTRY}/l/x, artefacts x`,
      "with a pipe": `mkfifo ${ENTRY}/p; tar -c artefacts`,
    };
    for (const [fault, script] of Object.entries(strays))
      refused.push([fault, () => forged(script), /does not belong/]);
    for (const [fault, make, message] of refused) {
      it(`is refused when ${fault}, and changes nothing`, async () => {
        await image("quay.io/mine:1", 1);
        const before = await contents();
        writeFileSync(file, await make());
        await assert.rejects(importBundle(file, quiet), message);
        assert.deepEqual([await contents(), existsSync(join(outside, "x"))], [before, false]);
      });
    }
  });

  it("prunes neither what a built lab uses, nor its blobs, nor what is being made", async () => {
    const needs = requirementsOf(blueprint({}, "test"), "elsewhere-dev");
    const [{ name, from }] = needs.images;
    const [used, , busy] = [await image(name, from), await image("quay.io/old:1", 1), await image("quay.io/busy:1", 1)];
    await noteUse(needs);
    assert.ok(JSON.stringify(builtLabs()).includes(artefactEntry(needs.client)));
    const prune = async () => removeEntries((await listEntries(builtLabs())).filter(({ usedBy }) => !usedBy.length));
    const release = tryLock(lockOf(busy));
    assert.deepEqual(
      (await prune()).map((each) => each.name),
      ["quay.io/old:1"],
    );
    release?.();
    await prune();
    assert.deepEqual(
      (await listEntries(builtLabs())).map(({ entry, usedBy }) => [entry, usedBy]),
      [[used, ["elsewhere-dev"]]],
    );
    assert.equal((await contents()).filter((line) => line.startsWith("blobs")).length, 3);
    await endUse(needs);
    await prune();
    assert.deepEqual(
      (await contents()).filter((line) => !line.startsWith("labs")),
      [],
    );
  });

  describe("has a prepared image", () => {
    const key = (raw: Record<string, unknown>) => digest(requirementsOf(blueprint(raw, "test"), "lab").preparedImage);
    /** Stores one, and gives its file. */
    const store = async (name: string, base: string) => {
      await storePreparedImage(name, base, async (made) => writeFileSync(made, "layer"));
      return (await findPreparedImage(name, base, assert.fail)) ?? "";
    };

    it("that labs share, whatever their names, shapes and secrets", () => {
      const nodes = { m: { role: "master" }, i: { role: "infra" }, w: { memory: "9G" } };
      const other = {
        domain: "b.test",
        network: { cidr: "10.1.0.0/24" },
        nodes,
        adminPassword: "a",
        extraImages: ["nginx"],
      };
      assert.equal(key({ ...other, proxy: { url: "http://me:pw@p:1" } }), key({}));
    });

    it("for each guest image, repository and set of components", () => {
      const changes = [
        {},
        { sources: { guestImage: "/a" } },
        { sources: { rpms: "http://a" } },
        { install: { components: ["monitoring"] } },
      ];
      assert.equal(new Set(changes.map(key)).size, changes.length);
    });

    it("that outlives damage to a guest image that can be downloaded again", async () => {
      const original = join(scratchFolder(), "base");
      writeFileSync(original, "base");
      const source = { kind: "download" as const, name: "image", url: `file://${original}`, sha256: sha256("base") };
      const base = await obtainBase(source, quiet, assert.fail);
      await store("key", base);
      writeFileSync(base, "other bytes");
      assert.ok(await findPreparedImage("key", await obtainBase(source, quiet, quiet), assert.fail));
    });

    it("whose own steps run with no packages to keep, as when the repository is a folder", async () => {
      const { script = "" } = requirementsOf(blueprint({ sources: { rpms: "/a" } }, "test"), "lab").preparedImage ?? {};
      const own = `rm() { :; }; systemctl() { echo "$@"; }; OWN_REPOSITORY=a\n${script.slice(script.indexOf("KEPT="))}`;
      assert.match((await execa("bash", ["-c", own], { stdin: "ignore" })).stdout, /start docker$/);
    });

    it("that is never exported once it is damaged", async () => {
      const [guestImage, config] = ["base", "stack.yaml"].map((name) => join(scratchFolder(), name));
      writeFileSync(guestImage, "base");
      writeFileSync(config, JSON.stringify({ config: { "okd-lab:sources": { guestImage } } }));
      writeFileSync(await store(key({ sources: { guestImage } }), guestImage), "other bytes");
      await assert.rejects(bundleEntries({ stack: "dev", config, args: [], from: "/" }), /the cache has none/);
      assert.ok(!hasPreparedImage(key({ sources: { guestImage } })));
    });

    for (const spoilt of ["layer", "base"]) {
      it(`that is thrown away when its ${spoilt} has other bytes`, async () => {
        const base = join(scratchFolder(), "base");
        writeFileSync(base, "base");
        const layer = await store("key", base);
        writeFileSync(spoilt === "base" ? base : layer, "other bytes");
        assert.deepEqual([await findPreparedImage("key", base, quiet), hasPreparedImage("key")], [undefined, false]);
      });
    }
  });
});
