/**
 * A pack is the line `okd-lab pack 1 LENGTH SHA256`, a description in JSON with that length and checksum, and then the
 * disks that it lists, one after the other. docs/reference/pack-format.md has the whole format.
 */
import { createHash } from "node:crypto";
import { z } from "zod";
import { LabError } from "../errors";
import { parseJson } from "../json";

const FORMAT = 1;
const FIRST_LINE = /^okd-lab pack \d+ (\d+) ([0-9a-f]{64})\n/;
/** One read of this size gives the whole description of most packs. */
const USUAL_BYTES = 64 * 1024;
const MOST_DESCRIPTION_BYTES = 8 * 2 ** 20;

/** A compressed qcow2 file. `sizeGiB` is the size that a guest sees. */
const disk = z.object({
  bytes: z.int().positive(),
  sha256: z.string().regex(/^[0-9a-f]{64}$/),
  sizeGiB: z.number().positive(),
});

const schema = z.object({
  /** When the disks were as they are here. */
  created: z.iso.datetime(),
  /** When a certificate runs out that a copy cannot renew. */
  expires: z.iso.datetime(),
  /** The stack config that shaped the lab, without what belongs to the packer's host. */
  config: z.record(z.string(), z.unknown()),
  /** The contents of `install.files` in base64, by name. */
  files: z.record(z.string(), z.base64()),
  /** The secret from which Templates' generated parameters follow. The packed data has those. */
  seed: z.string(),
  /** A fingerprint of each object that the add-ons and the manifests have made, by `NAMESPACE/KIND/NAME`. */
  objects: z.record(z.string(), z.string()),
  /** What the nodes share. Each node's own disk is an overlay on it. */
  base: disk,
  nodes: z.array(z.object({ name: z.string(), disk, extraDisks: z.array(disk), images: z.array(z.string()) })).min(1),
});

export type StoredDisk = z.infer<typeof disk>;
export type PackDescription = z.infer<typeof schema>;
export type PackedNode = PackDescription["nodes"][number];

export interface Pack extends PackDescription {
  /** The checksum of its description, which has those of its disks. */
  id: string;
  /** The value of `startFrom` that names it. */
  source: string;
  /** Where its first disk begins. */
  headerBytes: number;
}

/** All that it takes to read one disk. */
export interface PackedDisk extends StoredDisk {
  source: string;
  /** The pack's id. */
  pack: string;
  offset: number;
}

/** The file is not a pack that can be used. `flaw` continues a sentence about it. */
export class BadPack extends LabError {
  constructor(readonly flaw: string) {
    super(`startFrom ${flaw}`);
  }
}

export const CUT_OFF = "names a pack that is cut off. Copy it again.";
export const DAMAGED = "names a pack that is damaged: a checksum in it is wrong. Copy it again.";

function sha256(bytes: Buffer): string {
  return createHash("sha256").update(bytes).digest("hex");
}

/** In the order of the file. */
export function disksOf({ base, nodes }: PackDescription): StoredDisk[] {
  return [base, ...nodes.flatMap((node) => [node.disk, ...node.extraDisks])];
}

export function bytesOf(disks: StoredDisk[]): number {
  return disks.reduce((sum, { bytes }) => sum + bytes, 0);
}

/** `stored` is one of the pack's own disks. */
export function located(pack: Pack, stored: StoredDisk): PackedDisk {
  const all = disksOf(pack);
  const offset = pack.headerBytes + bytesOf(all.slice(0, all.indexOf(stored)));
  return { ...stored, source: pack.source, pack: pack.id, offset };
}

export function encodeHeader(description: PackDescription): Buffer {
  const json = Buffer.from(`${JSON.stringify(description)}\n`);
  return Buffer.concat([Buffer.from(`okd-lab pack ${FORMAT} ${json.length} ${sha256(json)}\n`), json]);
}

/** `readStart` gives so many bytes from the start of the file, or fewer if it ends before. */
export function decodeHeader(source: string, readStart: (bytes: number) => Buffer): Pack {
  const start = readStart(USUAL_BYTES);
  const text = start.toString("latin1", 0, 200);
  const format = /^okd-lab pack (\d+)\s/.exec(text)?.[1];
  if (!text) throw new BadPack("names an empty file. Copy the pack again.");
  if (text.startsWith("\x1f\x8b")) throw new BadPack("names a file that gzip has compressed. Unpack it with gunzip.");
  if (/^\s*</.test(text))
    throw new BadPack("names a web page, such as a login form. Download the pack, and name its file.");
  if (text.startsWith("okd-lab bundle ")) throw new BadPack("names a bundle, which is for bundle import. Name a pack.");
  if (!format) throw new BadPack("names a file that is not a pack. Name one that the command pack has written.");
  if (format !== String(FORMAT)) {
    throw new BadPack(`names a pack of format ${format}, and this release reads ${FORMAT}. Upgrade okd-lab.`);
  }
  const [line, length, id = ""] = FIRST_LINE.exec(text) ?? [];
  if (!line) throw new BadPack(text.includes("\n") ? DAMAGED : CUT_OFF);
  if (Number(length) > MOST_DESCRIPTION_BYTES) throw new BadPack(DAMAGED);

  const headerBytes = line.length + Number(length);
  const header = headerBytes <= start.length ? start : readStart(headerBytes);
  if (header.length < headerBytes) throw new BadPack(CUT_OFF);
  const json = header.subarray(line.length, headerBytes);
  if (sha256(json) !== id) throw new BadPack(DAMAGED);
  const { data } = schema.safeParse(parseJson(String(json)));
  if (!data) throw new BadPack("names a pack whose description cannot be read. Make it again with the command pack.");
  return { ...data, id, source, headerBytes };
}
