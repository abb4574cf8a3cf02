import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { join } from "node:path";
import execa from "execa";
import { fileFrom } from "../../common/artefact";
import { addressesOf } from "../../common/fallbacks";
import { cachePath } from "../../common/paths";
import { obtain, obtainFolder } from "../../provider/cache";
import { download } from "../../provider/cache/download";
import { waitFor } from "../../provider/host/wait";
import { useFileServer } from "../support/file-server";
import { scratchFolder } from "../support/project";

const SHA256 = createHash("sha256").update("content").digest("hex");
const quiet = () => undefined;

describe("the artefact cache", () => {
  const site = useFileServer();
  const at = (path: string) => `${site.url}/${path}`;
  const stored = () => readdirSync(cachePath("artefacts"));

  /** Sends three bytes a request. `/dies` does so once, and `/whole` and `/wrong` know no ranges. */
  const flaky: RequestListener = ({ url: path, headers: { range } }, response) => {
    const from = Number(/\d+/.exec(range ?? "0"));
    if (path === "/whole" || path === "/wrong") return response.end(path === "/whole" ? "content" : "another");
    if (path === "/missing") return response.writeHead(404).end("content");
    if (path === "/dies" && from) return response.writeHead(404).end();
    response.writeHead(from ? 206 : 200, {
      "Content-Length": 7 - from,
      ...(from && { "Content-Range": `bytes ${from}-6/7` }),
    });
    return response.write("content".slice(from, from + 3), () => response.destroy());
  };
  beforeEach(() => (site.answer = flaky));

  it("downloads once, also for callers at the same time", async () => {
    const get = () => obtain(fileFrom("image", at("whole"), SHA256), quiet);
    const paths = [...(await Promise.all([get(), get(), get()])), await get()];
    assert.deepEqual([site.requests.length, new Set(paths).size, readFileSync(paths[0], "utf8")], [1, 1, "content"]);
  });

  describe("on a bad line", () => {
    const ranges = () => site.requests.map(({ headers }) => headers.range);
    const get = async (path: string) => readFileSync(await obtain(fileFrom("image", at(path), SHA256), quiet), "utf8");

    it("carries on where the connection broke", async () => {
      assert.deepEqual([await get("flaky"), ranges()], ["content", [undefined, "bytes=3-", "bytes=6-"]]);
    });

    it("carries on in a later run with a checksum, and starts again on a server without ranges", async () => {
      await assert.rejects(get("dies"), /404/);
      site.requests = [];
      assert.deepEqual([await get("whole"), ranges()], ["content", ["bytes=3-", undefined]]);
    });

    it("falls back past a dead and a wrong mirror, and knows mirrors only for a file with a checksum", async () => {
      const file = join(scratchFolder(), "file");
      const urls = ["missing", "wrong", "whole"].map(at);
      await download({ name: "image", urls, sha256: SHA256, kinds: [], part: `${file}.part` }, file, quiet);
      assert.equal(readFileSync(file, "utf8"), "content");
      const usual = "https://cloud.centos.org/centos/7/images/a.qcow2";
      assert.deepEqual(
        [addressesOf({ url: usual }).length, addressesOf({ url: usual, sha256: SHA256 }).length],
        [1, 3],
      );
    });
  });

  it("builds again, once, for the processes that waited for one that is killed", async () => {
    const script =
      'echo run >>"$OKD_LAB_CACHE/runs"; touch "$OUT/half"; [ -z "${HANG:-}" ] || sleep 60; mv "$OUT/half" "$OUT/whole"';
    const recipe = { kind: "build" as const, name: "thing", takes: "", script };
    const program = `require("./provider/cache").obtain(${JSON.stringify(recipe)}, () => {})`;
    const runs = cachePath("runs");
    const first = execa("node", ["-r", "tsx/cjs", "-e", program], {
      env: { HANG: "1" },
      detached: true,
      reject: false,
    });
    await waitFor(30, async () => existsSync(runs), 0.05);
    const others = Promise.all([obtain(recipe, quiet), execa("node", ["-r", "tsx/cjs", "-e", program])]);
    process.kill(-Number(first.pid), "SIGKILL");
    assert.deepEqual(readdirSync((await others)[0]), ["whole"]);
    assert.equal(readFileSync(runs, "utf8"), "run\nrun\n");
  });

  it("refuses a wrong checksum and caches nothing", async () => {
    await assert.rejects(
      obtain(fileFrom("image", at("whole"), "0".repeat(64)), quiet),
      new RegExp(`wrong checksum[^]*${SHA256}`),
    );
    assert.deepEqual(stored(), []);
    await assert.rejects(obtain(fileFrom("image", __filename, SHA256), quiet), /wrong checksum/);
  });

  it("caches neither an error page nor a failed build", async () => {
    await assert.rejects(obtain(fileFrom("image", at("missing")), quiet), /Could not download the image.*404/);
    const script = 'touch "$OUT/half"; echo broke >&2; exit 1';
    await assert.rejects(obtain({ kind: "build", name: "thing", takes: "", script }, quiet), /build the thing:\nbroke/);
    assert.deepEqual(stored(), []);
  });

  it("checks out a pinned commit, and unpacks an archive", async () => {
    const cwd = scratchFolder();
    const commit = 'git -c user.name=t -c user.email=t@example.test commit -qam "$1"';
    const script = `mkdir top; cd top; git init -q; for v in 1 2; do set -- $v; echo $v >v; git add v; ${commit}; done
      tar -czf ../top.tgz -C .. top; git rev-parse HEAD~`;
    const { stdout } = await execa("bash", ["-ec", script], { cwd });
    const pinned = await obtainFolder({ kind: "git", name: "code", url: join(cwd, "top"), commit: stdout }, quiet);
    const unpacked = await obtainFolder(fileFrom("code", join(cwd, "top.tgz")), quiet);
    assert.deepEqual(
      [pinned, unpacked].map((folder) => readFileSync(join(folder, "v"), "utf8")),
      ["1\n", "2\n"],
    );
  });
});
