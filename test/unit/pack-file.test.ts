import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { BadPack, disksOf, located } from "../../common/packs/format";
import { readPackFile } from "../../common/packs/source";
import { checkWholePack } from "../../provider/packs/check";
import { blankDisk, writeBlankPack } from "../support/packs";
import { scratchFolder } from "../support/project";
import { fc } from "../support/property";

const sha256 = (bytes: Buffer | string) => createHash("sha256").update(bytes).digest("hex");
const check = async (file: string) => checkWholePack(file, readPackFile(file).id, () => undefined);

function fileWith(bytes: Buffer | string) {
  const file = join(scratchFolder(), "pack");
  writeFileSync(file, bytes);
  return file;
}

describe("a pack's file", () => {
  const whole = readFileSync(writeBlankPack());

  it("opens in format 1, as its reference describes it", async () => {
    const [base, disk] = [blankDisk(), blankDisk("-o", "lazy_refcounts=on")];
    const entry = (bytes: Buffer) => `{"bytes":${bytes.length},"sha256":"${sha256(bytes)}","sizeGiB":20}`;
    const description =
      '{"created":"2027-01-01T00:00:00.000Z","expires":"2127-01-01T00:00:00.000Z","files":{"a.pem":"YQ=="},"seed":"s","objects":{},' +
      `"config":{"nodes":{"a":{"role":"master"}}},"base":${entry(base)},` +
      `"nodes":[{"name":"a","images":["nginx"],"disk":${entry(disk)},"extraDisks":[${entry(base)}]}]}\n`;
    const header = `okd-lab pack 1 ${description.length} ${sha256(description)}\n${description}`;
    const bytes = Buffer.concat([Buffer.from(header), base, disk, base]);
    const pack = await check(fileWith(bytes));
    const read = disksOf(pack).map((each) => bytes.subarray(located(pack, each).offset).subarray(0, each.bytes));
    assert.deepEqual(read, [base, disk, base]);
    assert.deepEqual(pack, { ...pack, ...JSON.parse(description) });
  });

  it("is refused with any one byte changed", () =>
    fc.assert(
      fc.asyncProperty(
        fc.oneof(fc.nat(100), fc.nat(whole.length - 1)),
        fc.integer({ min: 1, max: 255 }),
        (at, bits) => {
          const bytes = Buffer.from(whole);
          bytes[at] ^= bits;
          return assert.rejects(check(fileWith(bytes)), BadPack);
        },
      ),
    ));

  it("is refused as cut off at any length", () =>
    fc.assert(
      fc.asyncProperty(
        fc.oneof(fc.integer({ min: 15, max: 200 }), fc.integer({ min: 15, max: whole.length - 1 })),
        (length) => assert.rejects(check(fileWith(whole.subarray(0, length))), /cut off/),
      ),
    ));

  const outside = fileWith(Buffer.alloc(2 ** 20));
  const refused: [string, () => string, RegExp][] = [
    ["is missing", () => `${outside}.gone`, /cannot be read/],
    ["is a folder", scratchFolder, /not a plain file/],
    ["is empty", () => fileWith(""), /an empty file/],
    ["is a disk", () => fileWith(blankDisk()), /not a pack/],
    ["is gzipped", () => fileWith(gzipSync(whole)), /gunzip/],
    ["is a web page", () => fileWith("\n<!DOCTYPE html>"), /a web page/],
    ["is a bundle", () => fileWith("okd-lab bundle 1\n"), /bundle import/],
    ["is newer", () => fileWith("okd-lab pack 2 whatever follows"), /format 2.*Upgrade okd-lab/],
    ["is too long", () => fileWith(Buffer.concat([whole, whole])), /longer than it says/],
    ["has run out", () => writeBlankPack({ expires: "2020-01-01T00:00:00.000Z" }), /ran out on 2020-01-01/],
    ["has a raw disk", () => writeBlankPack({}, Buffer.alloc(512)), /no qcow2 file/],
    ["has an old qcow2 disk", () => writeBlankPack({}, blankDisk("-o", "compat=0.10")), /no qcow2 file of version 3/],
    ["names a backing file", () => writeBlankPack({}, blankDisk("-b", outside, "-F", "raw")), /outside the pack/],
    ["names a data file", () => writeBlankPack({}, blankDisk("-o", `data_file=${outside}`)), /outside the pack/],
  ];
  for (const [flaw, file, message] of refused)
    it(`is refused when it ${flaw}`, () => assert.rejects(check(file()), message));
});
