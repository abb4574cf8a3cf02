import execa from "execa";
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { chmodSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileFrom, type Image } from "../../common/artefact";
import { digest } from "../../common/digest";
import { publishedImage } from "../../common/images";
import { STAMP_FILE, stampedImage, stampOf } from "../../common/stamps";
import { blueprint } from "../../components/distributions";
import { requirementsOf } from "../../components/distributions/requirements";
import { obtainFolder } from "../../provider/cache";
import { blobPath } from "../../provider/cache/blobs";
import { hasImage, imageFolder, obtainImages } from "../../provider/cache/images";
import { pause } from "../../provider/host/wait";
import { handlers } from "../../provider/resources";
import { archiveOf, useFileServer, writeFiles } from "../support/file-server";
import { offlineProvider, register, type Registered } from "../support/mocks";
import { scratchFolder } from "../support/project";

const quiet = () => undefined;
const large = (letter: string) => letter.padEnd(2 ** 21, ".");

/** Replaces a file's content, and leaves its size, inode and modification time as they were. */
async function overwrite(file: string, content: string | Buffer) {
  writeFileSync(file, content);
  utimesSync(file, 1000, 1000);
  await pause(0);
}

describe("a local source", () => {
  useFileServer();
  let folder: string;
  beforeEach(() => (folder = scratchFolder()));

  it("is unpacked again when an archive has changed inside, at the same size and time", async () => {
    const path = join(folder, "inst.tar");
    for (const version of ["1", "2"]) {
      await overwrite(path, await archiveOf({ "top/v": version, "top/filler": large("") }));
      assert.equal(readFileSync(join(await obtainFolder(fileFrom("installer", path), quiet), "v"), "utf8"), version);
    }
    await overwrite(path, "");
    await assert.rejects(obtainFolder(fileFrom("installer", path), quiet), /is not a tar archive.*it is empty/);
  });

  it("is read once while it stays as it is, and again after any write", async () => {
    const file = join(folder, "large");
    await overwrite(file, large("a"));
    // A file that was written just now is not remembered.
    await pause(2.1);
    const bytesRead = () => Number(/rchar: (\d+)/.exec(readFileSync("/proc/self/io", "utf8"))?.[1]);
    const first = stampOf(folder);
    await pause(0);
    const before = bytesRead();
    assert.equal(stampOf(folder), first);
    assert.ok(bytesRead() - before < 2 ** 20);
    await overwrite(file, large("b"));
    assert.notEqual(stampOf(folder), first);
  });

  it("has a stamp that follows a folder's names, links and programs, but neither its place, times nor git", async () => {
    const stamps = [stampOf(writeFiles(folder, { a: "1" }))];
    assert.equal(stampOf(writeFiles(scratchFolder(), { a: "1", ".git/HEAD": "x" })), stamps[0]);
    const changes = [
      () => chmodSync(join(folder, "a"), 0o644),
      () => symlinkSync("a", join(folder, "link")),
      () => writeFiles(folder, { "sub/empty": "" }),
    ];
    for (const change of changes) {
      change();
      await pause(0);
      stamps.push(stampOf(folder));
    }
    assert.equal(new Set(stamps).size, 4);
  });

  const FILES: Record<string, [source: string, file: string]> = {
    installer: ["inst.tar", "inst.tar"],
    guestImage: ["guest.qcow2", "guest.qcow2"],
    rpms: ["rpms", "rpms/Packages/origin.rpm"],
    images: ["images", `images/${requirementsOf(blueprint({}, "test"), "lab").images[0].name}/manifest.json`],
  };
  const write = (key: string, letter: string) => {
    writeFiles(folder, { [FILES[key][1]]: "" });
    return overwrite(join(folder, FILES[key][1]), large(letter));
  };
  const configWith = (key: string) => ({ sources: { [key]: join(folder, FILES[key][0]) } });

  for (const key of Object.keys(FILES)) {
    it(`as sources.${key} counts by its content in the prepared image's key`, async () => {
      const keys = [];
      for (const letter of "aba") {
        await write(key, letter);
        keys.push(digest(requirementsOf(blueprint(configWith(key), "test"), "lab").preparedImage));
      }
      assert.deepEqual([keys[0] === keys[1], keys[0] === keys[2]], [false, true]);
    });
  }

  describe("in a preview", () => {
    const resources = async (key: string) => (await register(configWith(key))).found;
    /** Such as `update Upload`, once for each type. */
    async function changes(before: Map<string, Registered>, after: Map<string, Registered>) {
      const found = new Set<string>();
      for (const [name, { type, inputs }] of after) {
        if (!(type in handlers)) {
          if (digest(inputs) !== digest(before.get(name)?.inputs)) found.add(`change ${name}`);
          continue;
        }
        const urn = `urn:pulumi:dev::okd-lab::${type}::${name}`;
        const diff = await offlineProvider.diff?.("", urn, before.get(name)?.inputs, inputs);
        const what = name === "lab-image" ? "the base image" : type.split(":")[2];
        if (diff?.changes) found.add(`${diff.replaces?.length ? "replace" : "update"} ${what}`);
      }
      return [...found];
    }

    const steps = {
      installer: ["update Upload", "update Upload"],
      rpms: ["update Upload", "update Upload"],
      images: ["update Preload", "update Preload"],
      guestImage: ["replace the base image", "update the base image"],
    };
    for (const [key, [onChange, onUpgrade]] of Object.entries(steps)) {
      it(`as sources.${key} touches no VM and no install, when it changes or when the state has no stamps`, async () => {
        await write(key, "a");
        const built = await resources(key);
        await write(key, "a");
        assert.deepEqual(await changes(built, await resources(key)), []);
        await write(key, "b");
        assert.deepEqual(await changes(built, await resources(key)), [onChange]);
        const unstamped = JSON.stringify([...built], (name, value) =>
          /stamp$|^options$/i.test(name) ? undefined : value,
        );
        assert.deepEqual(await changes(new Map(JSON.parse(unstamped)), built), [onUpgrade]);
      });
    }

    it("changes nothing when a guest image has been deleted since the build", async () => {
      await write("guestImage", "a");
      const built = await resources("guestImage");
      rmSync(folder, { recursive: true });
      assert.deepEqual(await changes(built, await resources("guestImage")), []);
    });
  });

  describe("of a container image", () => {
    const NAME = "quay.io/team/app:1";

    async function save(author: string) {
      const layer = await archiveOf({ file: "" });
      const rootfs = { type: "layers", diff_ids: [`sha256:${createHash("sha256").update(layer).digest("hex")}`] };
      const archive = await archiveOf({
        "layer.tar": layer,
        "config.json": JSON.stringify({ author, architecture: "amd64", os: "linux", rootfs }),
        "manifest.json": JSON.stringify([{ Config: "config.json", RepoTags: [NAME], Layers: ["layer.tar"] }]),
      });
      await overwrite(join(folder, "saved.tar"), archive);
      writeFiles(folder, { "quay.io/team/keep": "" });
      await execa("skopeo", ["copy", "docker-archive:saved.tar", `dir:${NAME}`], { cwd: folder });
    }
    const authorOf = async (image: Image) => {
      const [{ config }] = (await obtainImages([image], quiet, quiet)).values();
      return JSON.parse(readFileSync(blobPath(config.digest), "utf8")).author;
    };
    const sources: Record<string, () => Image> = {
      "a folder": () => publishedImage(NAME, folder),
      "an archive from docker save": () => ({ name: NAME, from: { kind: "saved", path: join(folder, "saved.tar") } }),
    };

    for (const [what, image] of Object.entries(sources)) {
      it(`in ${what} is copied again when it has changed, and outlives its source`, async () => {
        await save("old");
        assert.equal(await authorOf(image()), "old");
        await save("new");
        assert.deepEqual([hasImage(image()), await authorOf(image())], [false, "new"]);
        const stamped = stampedImage(image());
        rmSync(folder, { recursive: true });
        await pause(0);
        assert.deepEqual([stampedImage(image()), await authorOf(image())], [stamped, "new"]);
      });
    }

    it("that an earlier release cached, with no stamp, serves only while its source is away", async () => {
      const image = publishedImage(NAME, folder);
      await save("old");
      rmSync(join(await imageFolder(image, quiet), STAMP_FILE));
      rmSync(join(folder, NAME), { recursive: true });
      await pause(0);
      assert.deepEqual([stampedImage(image), await authorOf(image)], [image, "old"]);
      await save("new");
      assert.equal(await authorOf(image), "new");
    });
  });
});
