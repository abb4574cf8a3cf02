/** Writes a built lab into one file, and leaves the lab as it was. */
import { createReadStream, createWriteStream } from "node:fs";
import { rename, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import { bytesOf, disksOf, encodeHeader, type PackDescription } from "../../common/packs/format";
import { cachePath, withScratch } from "../../common/paths";
import type { Reporter } from "../handler";
import { correctClock, flushDisks } from "../health/machines";
import { nodeNames, type Powered } from "../health/power";
import { requireRoom } from "../host/room";
import { waitForAll, withProgress } from "../host/wait";
import { compress, type Compressed, type Disk, disksOfMachine, download, type NodeDisks } from "./disks";
import { guarded, type Pause } from "./guardian";
import { type FoundLogin, loginsIn } from "./logins";

export interface PackOrder {
  file: string;
  /** The first master comes first. */
  machines: Powered[];
  /** The name of the machines' own snapshot, if that is packed in place of their present disks. */
  snapshot?: string;
  /** The proxies that this user is known to have, and the names of logins that may stay in the pack. */
  proxyUrls: string[];
  allowedLogins: string[];
  describe(disks: Pick<PackDescription, "base" | "nodes">): PackDescription;
}

function refuseLogins(found: (FoundLogin & { place: string })[], allowed: string[]): void {
  const logins = found.filter(({ name }) => !allowed.includes(name));
  if (!logins.length) return;
  const lines = new Set(logins.map(({ kind, name, place }) => `  - the ${kind} login ${name}, in ${place}`));
  throw new LabError(
    ["No pack was written, since its holders could read:", ...lines].join("\n") +
      "\nA removed login stays in freed blocks, so only a new disk is without it. To make one, run: " +
      `${labCommand("rebuild NODE")}\nIf a login is only an example, or is meant for the holders, add: --allow-login NAME`,
  );
}

/** A snapshot's part of a disk never changes, so then nothing has to stand still. */
function mustPause({ machines, snapshot }: PackOrder): Powered[] {
  return snapshot ? [] : machines.filter(({ power }) => power === "running");
}

async function copyAtOneInstant(order: PackOrder, disks: Disk[], pause: Pause, reporter: Reporter): Promise<void> {
  const running = mustPause(order);
  const silent = await flushDisks(running);
  if (silent.length) reporter.warn(`The pack may lack the last writes of ${nodeNames(silent)}, which did not answer.`);
  const line = running.length ? "Copying the disks, while the lab stands still" : "Copying the disks";
  await withProgress(reporter.progress, line, () => pause(() => download(disks)));
  await waitForAll(running.filter((each) => !silent.includes(each)).map((each) => correctClock(each, reporter)));
}

async function assemble(draft: string, description: PackDescription, parts: Compressed[]): Promise<void> {
  requireRoom(dirname(draft), bytesOf(disksOf(description)), "The pack", "name another place");
  // Whoever can read a pack has the cluster's CA.
  await writeFile(draft, encodeHeader(description), { flag: "wx", mode: 0o600 });
  for (const { file } of parts) {
    await pipeline(
      createReadStream(file, { highWaterMark: 2 ** 20 }),
      createWriteStream(draft, { flags: "a", flush: true }),
    );
  }
}

async function packInto(
  draft: string,
  scratch: string,
  order: PackOrder,
  pause: Pause,
  reporter: Reporter,
): Promise<PackDescription> {
  const { machines, snapshot, proxyUrls, allowedLogins } = order;
  const ofNodes = await Promise.all(machines.map((machine) => disksOfMachine(machine, scratch)));
  const own = ofNodes.flatMap(({ disk, extraDisks }) => [disk, ...extraDisks]);
  const bases = [...new Map(own.flatMap(({ base }) => (base ? [[base.file, base] as const] : []))).values()];
  const [shared] = bases;
  if (!shared) throw new LabError("The nodes' disks have been detached from the guest image, and cannot be packed.");
  // Beside the copies, there is one uncompressed disk at a time, and each compressed one.
  const sizes = [...own, ...bases].map(({ usedBytes }) => usedBytes);
  const needed = 1.5 * sizes.reduce((sum, size) => sum + size) + Math.max(...sizes);
  requireRoom(cachePath(), needed, "Packing", "set OKD_LAB_CACHE to another folder");

  await copyAtOneInstant(order, own, pause, reporter);
  await withProgress(reporter.progress, "Copying the guest image", () => download(bases));
  const parts = new Map<Disk, Compressed>();
  for (const disk of [shared, ...own]) {
    const options = { shared, proxyUrls, snapshot: disk === shared ? undefined : snapshot };
    parts.set(disk, await withProgress(reporter.progress, `Compressing ${disk.title}`, () => compress(disk, options)));
  }

  const stored = (disk: Disk): Compressed["stored"] => (parts.get(disk) as Compressed).stored;
  const nodes = machines.map(({ node, images = [] }, index) => {
    const { disk, extraDisks } = ofNodes[index] as NodeDisks;
    return { name: node, images, disk: stored(disk), extraDisks: extraDisks.map(stored) };
  });
  const description = order.describe({ base: stored(shared), nodes });
  const onDisks = [...parts].flatMap(([{ title }, { logins }]) => logins.map((login) => ({ ...login, place: title })));
  const inConfig = loginsIn(Buffer.from(JSON.stringify(description.config)), proxyUrls);
  refuseLogins([...onDisks, ...inConfig.map((login) => ({ ...login, place: "the config" }))], allowedLogins);
  await withProgress(reporter.progress, "Writing the pack", () => assemble(draft, description, [...parts.values()]));
  return description;
}

/** The file appears whole or not at all. */
export function writePack(order: PackOrder, reporter: Reporter): Promise<PackDescription> {
  const draft = join(dirname(order.file), `.${basename(order.file).slice(0, 50)}.${process.pid}.part`);
  const write = (scratch: string): Promise<PackDescription> =>
    guarded([scratch, draft], mustPause(order), async (pause) => {
      const description = await packInto(draft, scratch, order, pause, reporter);
      await rename(draft, order.file);
      return description;
    });
  // Beside the cache, since it takes gigabytes and /tmp is often in memory.
  return withScratch(write, cachePath());
}
