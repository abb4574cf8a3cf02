/** The folder of blobs that all images share, so that a common layer is downloaded and stored once. */
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { readJson } from "../../common/json";
import { cachePath } from "../../common/paths";
import { withLock } from "../host/lock";
import { namesIn } from "./cache";

export interface Descriptor {
  mediaType: string;
  digest: string;
  size: number;
}

export interface Manifest {
  config: Descriptor;
  layers: Descriptor[];
}

export function blobPath(digest: string): string {
  return cachePath("blobs", digest.replace(":", "/"));
}

/** The blobs of this entry, by digest, if it is an image. A damaged file names none. */
export function blobsOf(entry: string): string[] {
  const folder = cachePath("artefacts", entry);
  if (!existsSync(join(folder, "oci-layout"))) return [];
  const { manifests = [] } = readJson<{ manifests: Descriptor[] }>(join(folder, "index.json")) ?? {};
  return manifests.flatMap(({ digest }) => {
    const { config, layers = [] } = readJson<Manifest>(blobPath(digest)) ?? {};
    return [digest, ...(config ? [config.digest] : []), ...layers.map((layer) => layer.digest)];
  });
}

function storedBlobs(): string[] {
  const folder = cachePath("blobs/sha256");
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isFile()).map(({ name }) => `sha256:${name}`);
}

/** Lists the blobs that are ours, also when no image names them any more. Other programs name their blobs as we do. */
function ledger(): string {
  return cachePath("okd-lab-blobs.txt");
}

export function noteOurBlobs(digests: string[]): void {
  if (!digests.length) return;
  mkdirSync(cachePath(), { recursive: true });
  appendFileSync(ledger(), digests.map((digest) => `${digest}\n`).join(""));
}

/** Runs work that stores blobs. One at a time, which bounds memory and lets each find the layers of the one before. */
export function addingBlobs<T>(work: () => Promise<T>): Promise<T> {
  return withLock(cachePath("locks/blobs"), async () => {
    const before = new Set(storedBlobs());
    try {
      return await work();
    } finally {
      noteOurBlobs(storedBlobs().filter((digest) => !before.has(digest)));
    }
  });
}

/** Removes those of our blobs that no image has. */
export function sweepBlobs(): Promise<void> {
  return withLock(cachePath("locks/blobs"), async () => {
    if (!existsSync(ledger())) return;
    const ours = new Set(readFileSync(ledger(), "utf8").split("\n"));
    const used = new Set(namesIn(cachePath("artefacts")).flatMap(blobsOf));
    for (const digest of storedBlobs()) if (ours.has(digest) && !used.has(digest)) await rm(blobPath(digest));
    const left = storedBlobs().filter((digest) => ours.has(digest));
    await (left.length ? writeFile(ledger(), `${left.join("\n")}\n`) : rm(ledger()));
  });
}
