import execa from "execa";
import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import type { OutgoingHttpHeaders, RequestListener, ServerResponse } from "node:http";
import { join } from "node:path";
import { fileFrom } from "../../common/artefact";
import { cachePath } from "../../common/paths";
import { blueprint } from "../../components/distributions";
import { requirementsOf } from "../../components/distributions/requirements";
import { artefactEntry, hasArtefact, obtain, obtainFolder } from "../../provider/cache";
import { obtainBase } from "../../provider/cache/prepared-image";
import { fetchInto } from "../../provider/cache/transfer";
import { askSources } from "../../provider/preflight/sources";
import { archiveOf, cacheUnchecked, useFileServer, writeFiles } from "../support/file-server";
import { scratchFolder } from "../support/project";

const quiet = () => undefined;
const LOGIN = "<!DOCTYPE html><html><body>Please sign in</body></html>";

describe("a download", () => {
  const site = useFileServer();
  const serve = (body: string | Buffer) => (site.answer = (_request, response) => response.end(body));
  const installer = () => fileFrom("installer", `${site.url}/a.tgz`);
  const guestImage = () => fileFrom("guest image", `${site.url}/a.qcow2`);
  const installed = async (progress: (line: string) => void = quiet) =>
    readFileSync(join(await obtainFolder(installer(), progress), "v"), "utf8");
  let archive: Buffer;
  let disk: Buffer;

  before(async () => {
    archive = await archiveOf({ "top/v": "1", "top/filler": randomBytes(50_000) }, "-z");
    const cwd = writeFiles(scratchFolder(), { raw: randomBytes(2 ** 19) });
    await execa("qemu-img", ["convert", "-f", "raw", "-O", "qcow2", "raw", "disk"], { cwd });
    disk = readFileSync(join(cwd, "disk"));
  });

  describe("without a checksum", () => {
    const wrong: [string, (right: Buffer, other: Buffer) => string | Buffer, RegExp][] = [
      ["a login page", () => LOGIN, /a web page, perhaps a login page/],
      ["nothing", () => "", /it is empty/],
      ["half of the file", (right) => right.subarray(0, right.length / 2), /cut off|unexpected end|Unexpected EOF/],
      ["another kind of file", (_right, other) => other, /is not a/],
    ];
    for (const [what, body, reason] of wrong) {
      it(`is not cached when the server answers 200 with ${what}, and works at the next try`, async () => {
        serve(body(archive, disk));
        await assert.rejects(installed(), reason);
        serve(body(disk, archive));
        await assert.rejects(obtainBase(guestImage(), quiet, quiet), reason);
        assert.deepEqual([readdirSync(cachePath("artefacts")), readdirSync(cachePath("partial"))], [[], []]);
        serve(archive);
        assert.equal(await installed(), "1");
        serve(disk);
        assert.deepEqual(readFileSync(await obtainBase(guestImage(), quiet, quiet)), disk);
      });
    }

    it("is no login page for a caller that names no kind", async () => {
      serve(LOGIN);
      await assert.rejects(obtain(installer(), quiet), /login page/);
    });

    it("that an earlier release cached is used if it is right, with no request", async () => {
      cacheUnchecked({ name: "installer", url: `${site.url}/a.tgz` }, archive);
      assert.deepEqual([await installed(), site.requests.length], ["1", 0]);
    });

    it("that an earlier release cached is fetched again if it is a login page", async () => {
      cacheUnchecked({ name: "installer", url: `${site.url}/a.tgz` }, LOGIN);
      assert.ok(hasArtefact(installer()));
      serve(archive);
      const said: string[] = [];
      const callers = [1, 2, 3].map(() => installed((line) => said.push(line)));
      assert.deepEqual(await Promise.all(callers), ["1", "1", "1"]);
      assert.match(said[0], /installer in the cache is not a tar archive.*downloaded again/);
      assert.equal(site.requests.length, 1);
    });
  });

  describe("that is cut off", () => {
    const [OLD, NEW] = ["old old old!", "NEW NEW NEW!"];
    const DAYS = { [OLD]: "Mon, 01 Jan 2024 00:00:00 GMT", [NEW]: "Tue, 02 Jan 2024 00:00:00 GMT" };
    const tagged = (body: string) => ({ etag: `"${body.slice(0, 3)}"` });

    /** Breaks off in the middle of OLD, and then has `later`. */
    const breaking =
      (later: string, version: (body: string) => OutgoingHttpHeaders, knowsIfRange = true): RequestListener =>
      ({ headers }, response) => {
        if (site.requests.length === 1) {
          response.writeHead(200, { ...version(OLD), "content-length": OLD.length });
          return response.write(OLD.slice(0, 6), () => response.destroy());
        }
        const from = Number(/\d+/.exec(headers.range ?? "0"));
        const stale = headers["if-range"] && !Object.values(version(later)).includes(headers["if-range"]);
        if (!from || (knowsIfRange && stale))
          return response.writeHead(200, { ...version(later), "content-length": later.length }).end(later);
        if (from >= later.length) return response.writeHead(416).end();
        const range = `bytes ${from}-${later.length - 1}/${later.length}`;
        return response.writeHead(206, { ...version(later), "content-range": range }).end(later.slice(from));
      };
    const fetched = async (progress: (line: string) => void = quiet, stallSeconds?: number) => {
      const part = join(scratchFolder(), "part");
      await fetchInto({ name: "image", url: site.url, part, hasChecksum: false, stallSeconds }, progress);
      return readFileSync(part, "utf8");
    };

    const versions: Record<string, (body: string) => OutgoingHttpHeaders> = {
      "an ETag": tagged,
      "a date": (body) => ({ "last-modified": DAYS[body] }),
    };
    for (const [what, version] of Object.entries(versions)) {
      it(`carries on if ${what} shows that the file is the same`, async () => {
        site.answer = breaking(OLD, version);
        assert.deepEqual(
          [await fetched(), site.requests.map(({ headers }) => headers.range)],
          [OLD, [undefined, "bytes=6-"]],
        );
      });
    }

    const changes: Record<string, [string, (body: string) => OutgoingHttpHeaders, boolean?]> = {
      "and its ETag with it": [NEW, tagged],
      "and its date with it": [NEW, versions["a date"]],
      "on a server that names no version": [NEW, () => ({})],
      "under one weak ETag": [NEW, () => ({ etag: 'W/"same"' })],
      "within the second of its date": [NEW, () => ({ "last-modified": DAYS[OLD], date: DAYS[OLD] })],
      "on a server that ignores If-Range": [NEW, tagged, false],
      "to the size of our part": ["NEW NE", tagged],
      "to less than our part, on a server that ignores If-Range": ["NEW", tagged, false],
    };
    for (const [how, [later, version, knowsIfRange]] of Object.entries(changes)) {
      it(`starts again if the file has changed ${how}`, async () => {
        site.answer = breaking(later, version, knowsIfRange);
        assert.equal(await fetched(), later);
      });
    }

    it("starts again if the part from an earlier run does not lead to the checksum", async () => {
      const image = fileFrom("image", site.url, createHash("sha256").update(NEW).digest("hex"));
      writeFiles(cachePath("partial"), { [artefactEntry(image)]: OLD.slice(0, 6) });
      site.answer = ({ headers: { range } }, response) =>
        range ? response.writeHead(206, { "content-range": "bytes 6-11/12" }).end(NEW.slice(6)) : response.end(NEW);
      assert.equal(readFileSync(await obtain(image, quiet), "utf8"), NEW);
    });

    const announceRest = (response: ServerResponse, size: number) => {
      const from = Number(/\d+/.exec(response.req.headers.range ?? "0"));
      const range = from ? { "content-range": `bytes ${from}-${size - 1}/${size}` } : {};
      return response.writeHead(from ? 206 : 200, { etag: '"a"', "content-length": size - from, ...range });
    };

    it("goes on for as long as each try makes headway", async () => {
      const [piece, size] = ["x".repeat(2 ** 19), 5 * 2 ** 19];
      site.answer = (_request, response) => announceRest(response, size).write(piece, () => response.socket?.end());
      assert.deepEqual([(await fetched()).length, site.requests.length], [size, 5]);
    });

    it("gives up on a server that stalls after one byte, and gives the reason for each try", async () => {
      site.answer = (_request, response) => announceRest(response, 1000).write("x");
      const said: string[] = [];
      await assert.rejects(
        fetched((line) => said.push(line), 1),
        /Could not download the image.*after 3 tries.*sent next to nothing for 1 seconds/,
      );
      assert.equal(site.requests.length, 3);
      assert.equal(said.filter((line) => /tried again.*sent next to nothing/.test(line)).length, 2);
    });

    it("tries again after a 503, but not after a 404", async () => {
      site.answer = (_request, response) => response.writeHead(site.requests.length === 1 ? 503 : 404).end();
      await assert.rejects(fetched(), /404/);
      assert.equal(site.requests.length, 2);
    });
  });

  const preflight = async (url: string) => {
    const needs = requirementsOf(blueprint({}, "test"), "lab");
    const only = { ...needs, artefacts: [fileFrom("installer", url)], images: [], mirrors: [] };
    const [{ status, message }] = await askSources(only, true, 30);
    return `${status}: ${message}`;
  };

  describe("in the preflight", () => {
    for (const status of [404, 403, 503]) {
      it(`fails with status ${status} and a body of 5,000 bytes, also behind a redirect with such a body`, async () => {
        site.answer = ({ url }, response) =>
          response
            .writeHead(url === "/moved" ? 302 : status, { location: "/a", "content-length": 5000 })
            .end("x".repeat(5000));
        for (const path of ["a", "moved"])
          assert.match(await preflight(`${site.url}/${path}`), new RegExp(`^failed: .*the server answers ${status}`));
      });
    }

    it("passes a server that knows no ranges, without waiting for the whole file", async () => {
      site.answer = (_request, response) => response.writeHead(200, { "content-length": 2 ** 30 }).write("x");
      assert.match(await preflight(site.url), /^ok/);
    });
  });

  it("shows the token in its URL in no message, record or process list", async () => {
    const path = '/hush-path/a.tgz?private_token=hush-query&odd="\\';
    const url = site.url.replace("//", "//me:hush-login@") + path;
    const shown: string[] = [];
    const answers = [503, LOGIN, 404, 404, archive];
    site.answer = async (_request, response) => {
      shown.push((await execa("ps", ["-ww", "-o", "args=", "--ppid", String(process.pid)])).stdout);
      const next = answers.shift();
      if (typeof next === "number") response.writeHead(next).end();
      else response.end(next);
    };
    const get = () =>
      obtainFolder(fileFrom("installer", url), (line) => shown.push(line)).catch((error) => shown.push(error.message));
    await get();
    await get();
    shown.push(await preflight(url));
    await get();
    shown.push((await execa("grep", ["-r", "", cachePath()])).stdout);
    assert.deepEqual([answers, site.requests.at(-1)?.url], [[], path]);
    assert.match(
      shown.join("\n"),
      /curl --fail[^]*login page[^]*Could not download[^]*Cannot get[^]*"name":"installer"/,
    );
    assert.doesNotMatch(shown.join("\n"), /hush/);
  });
});
