import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { diagnose } from "../../provider/diagnose";
import { readLog } from "../../provider/diagnose/log-file";

const ROOT = resolve("test/fixtures/failures");

async function textOf(...chunks: Buffer[]) {
  let text = "";
  for await (const piece of readLog("a log", Readable.from(chunks))) text += piece;
  return text;
}

describe("a log file", () => {
  it("gives the same text in every encoding, gzipped or not, however its first bytes arrive", async () => {
    for (const name of readdirSync(ROOT).filter((name) => !name.includes("."))) {
      const text = `${readFileSync(`${ROOT}/${name}/install.log`, "utf8")}ü`;
      const wide = (marked: string) => [Buffer.from(marked, "utf16le"), Buffer.from(marked, "utf16le").swap16()];
      const encoded = [Buffer.from(text), Buffer.from(`\ufeff${text}`), ...wide(`\ufeff${text}`)];
      for (const bytes of encoded.flatMap((each) => [each, gzipSync(each)]))
        assert.equal(await textOf(bytes.subarray(0, 1), bytes.subarray(1)), text, name);
      // UTF-16 whose mark has been cut off, as by `tail -c`.
      for (const bytes of wide(text)) assert.equal(diagnose(await textOf(bytes)).cause, diagnose(text).cause, name);
    }
  });

  it("gets the same diagnosis with zero bytes in it", () => {
    const text = readFileSync(`${ROOT}/node-clock-behind/install.log`, "utf8");
    assert.equal(diagnose(text).cause, "node-csr-missing");
    assert.deepEqual(diagnose([...text].join("\0")), diagnose(text));
  });

  it("gives what a cut-off archive has, and refuses a damaged one", async () => {
    const archive = gzipSync(Array.from({ length: 9999 }, (_, line) => line).join("\n"));
    assert.match(await textOf(archive.subarray(0, 4000)), /^0\n1\n[^]*\n1000\n/);
    await assert.rejects(textOf(archive.fill(255, 10, 40)), /Cannot read a log/);
  });
});

describe("a remedy for a lab", () => {
  it("names the stack, although the rules were loaded before it was known", () => {
    // Another process, since a process keeps its stack for good.
    const program = `
      const { diagnose } = require("./provider/diagnose");
      require("./common/command").useStack("blue");
      console.log(diagnose("Could not resolve host: example.test").remedy);
      console.log(diagnose("kubeadm: Could not resolve host: example.test").remedy);
      console.log(diagnose("all is well").remedy);`;
    const { stdout } = spawnSync("node", ["-r", "tsx/cjs", "-e", program], { encoding: "utf8" });
    assert.deepEqual(stdout.match(/scripts\/lab [^`]*/g), [
      "scripts/lab doctor --stack blue",
      "scripts/lab doctor --stack blue",
      "scripts/lab diagnose --stack blue",
    ]);
  });
});

describe("lab diagnose", () => {
  let folder: string;
  before(() => (folder = mkdtempSync(`${tmpdir()}/diagnose-`)));
  after(() => rmSync(folder, { recursive: true }));
  const lab = (args: string[], input?: Buffer, cwd = folder) =>
    spawnSync(resolve("scripts/lab"), ["diagnose", ...args], { cwd, input, encoding: "utf8" });

  it("reads files and standard input, with no lab", () => {
    const cwd = `${ROOT}/node-clock-behind`;
    const install = readFileSync(`${cwd}/install.log`);
    const answer = JSON.parse(lab(["node.log", "-", "--json"], gzipSync(install), cwd).stdout);
    assert.deepEqual(Object.keys(answer), [
      "cause",
      "retry",
      "phase",
      "host",
      "evidence",
      "remedy",
      "failed",
      "task",
      "message",
      "meaning",
    ]);
    assert.equal(answer.cause, "clock-skew");
    assert.match(lab([], install).stdout, /Cause: +node-csr-missing/);
    const { status, stdout } = lab([], Buffer.from("all is well"));
    assert.deepEqual([status, /Cause: +unknown/.test(stdout)], [0, true]);
  });

  it("speaks of a lab only for a file that a lab wrote, and then of no stack", () => {
    const log = readFileSync(`${ROOT}/node-clock-behind/install.log`, "utf8");
    assert.doesNotMatch(lab([], Buffer.from(log)).stdout, /doctor|proxy\.noProxy/);
    assert.match(lab([], Buffer.from(`=== playbooks a.yml\n${log}`)).stdout, /`scripts\/lab doctor` tests names/);
  });

  it("refuses a missing file, a folder and a file over the limit, in one line", () => {
    writeFileSync(`${folder}/huge`, "");
    truncateSync(`${folder}/huge`, 2 ** 30 + 1);
    for (const [name, reason] of Object.entries({ gone: "no such file", ".": "is a folder", huge: "limit of 1 GiB" })) {
      const { status, stdout, stderr } = lab([name]);
      assert.deepEqual([status, stdout], [2, ""]);
      assert.match(stderr, new RegExp(`^error: .*${reason}.*\n$`));
    }
  });
});
