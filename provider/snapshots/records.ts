/** What a snapshot keeps beside the machines' own. It is a volume in the first master's pool, and so goes with the lab. */
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { LabError } from "../../common/errors";
import { parseJson } from "../../common/json";
import type { PoolRef } from "../../common/libvirt";
import { withScratch } from "../../common/paths";
import * as storage from "../libvirt/storage";

const FORMAT = 1;

const schema = z.object({
  format: z.literal(FORMAT),
  name: z.string(),
  /** The name of each domain's own snapshot. */
  id: z.string(),
  created: z.string(),
  machines: z.array(
    z.object({
      node: z.string(),
      volume: z.string(),
      extraDisks: z.array(z.string()).optional(),
      running: z.boolean(),
    }),
  ),
  /** As `pulumi stack export` gives it, with the secrets encrypted. */
  state: z.string(),
});

export type Snapshot = z.infer<typeof schema>;

function volumeOf(pool: PoolRef, name: string): string {
  return storage.volumeName(pool, `snapshot-${name}`, "json");
}

/** Undefined for one whose upload was cut off. */
export function parseRecord(text: string, volume: string): Snapshot | undefined {
  const read = parseJson<{ format?: unknown } | null>(text);
  if (read === undefined) return undefined;
  const { data } = schema.safeParse(read);
  if (data) return data;
  throw new LabError(
    `${volume} is a snapshot of format ${read?.format}, and this release reads ${FORMAT}. Upgrade okd-lab.`,
  );
}

/** The oldest first. */
export async function readRecords(pool: PoolRef): Promise<Snapshot[]> {
  const records: Snapshot[] = [];
  // The machines' parts of a snapshot that has no record are swept away, so no record may be overlooked.
  await storage.requireVisible(pool);
  for (const volume of await storage.ownVolumes(pool)) {
    if (!/^snapshot-.*\.json$/.test(volume) || !(await storage.findVolume(pool, volume))) continue;
    const record = parseRecord(String(await storage.readVolume(pool, volume)), volume);
    if (record) records.push(record);
  }
  return records.sort((a, b) => a.created.localeCompare(b.created));
}

export function writeRecord(pool: PoolRef, record: Omit<Snapshot, "format">): Promise<void> {
  return withScratch(async (folder) => {
    await writeFile(join(folder, "record"), JSON.stringify({ format: FORMAT, ...record }));
    await storage.uploadVolume(pool, volumeOf(pool, record.name), join(folder, "record"));
  });
}

export function removeRecord(pool: PoolRef, name: string): Promise<void> {
  return storage.removeVolume(pool, volumeOf(pool, name));
}
