import type { Artefact } from "../../common/artefact";
import { labCommand } from "../../common/command";
import { digest } from "../../common/digest";
import { LabError } from "../../common/errors";
import { randomId } from "../../common/ids";
import type { Inputs } from "../../common/resources";
import { findPreparedImage, obtainBase, withMerged } from "../cache/prepared-image";
import { type Context, type Handler, WHOLE_LAB } from "../handler";
import { withProxy } from "../host/proxy";
import { run } from "../host/run";
import { withProgress } from "../host/wait";
import { findDomain, isRunning } from "../libvirt/domain";
import { hasMachines } from "../libvirt/labs";
import * as storage from "../libvirt/storage";
import { virsh } from "../libvirt/virsh";

type Volume = Inputs["Volume"];

/** What a node keeps from its first boot, each with the user's word for it. */
const SETTLED = [
  ["address", "address"],
  ["role", "role"],
  ["uri", "hypervisor"],
  ["group", "openshift_node_group_name"],
] as const;

async function requireQcow2(file: string): Promise<void> {
  const info = JSON.parse(await run("qemu-img", ["info", "--output=json", file])) as Record<string, unknown>;
  if (info.format !== "qcow2" || info["backing-filename"]) {
    throw new LabError(`The guest image ${file} is not a self-contained qcow2 disk. Correct sources.guestImage.`);
  }
}

async function createBase(inputs: Volume, source: Artefact, { progress, warn }: Context): Promise<string> {
  const name = storage.volumeName(
    inputs,
    `${inputs.stem}-${digest(inputs.stamp ? [source, inputs.stamp] : source)}`,
    "qcow2",
  );
  if (await storage.backsOthers(inputs, name)) return name;
  const file = await withProxy(inputs.proxy, () => obtainBase(source, progress, warn));
  await requireQcow2(file);
  const layer = inputs.layer && (await findPreparedImage(inputs.layer, file, warn));
  const send = (disk: string): Promise<void> => storage.uploadVolume(inputs, name, disk);
  await withProgress(
    progress,
    () => `Uploading the ${layer ? "prepared " : ""}${source.name}`,
    () => (layer ? withMerged(layer, file, send) : send(file)),
  );
  return name;
}

/** A base image, or a machine's copy-on-write disk over it. The id is the volume's name. */
export const volume: Handler<Volume> = {
  replacedBy: ["source", "pool", "owner"],
  updatedBy: ["sizeGiB"],
  fixed: { distribution: "distribution" },

  compare(olds, news) {
    // A local image that has been deleted since the build has no stamp, and its copy in the pool stays.
    if (!news.stamp || news.stamp === olds.stamp) return {};
    // Where none was recorded there is nothing to compare with, so the update only records it.
    return olds.stamp ? { replaces: ["stamp"] } : { updates: ["stamp"] };
  },

  refusals(olds, news) {
    const rebuild = `${labCommand("rebuild")} ${olds.stem}`;
    const loss = olds.holdsCluster ? WHOLE_LAB : `all that is on ${olds.stem}`;
    if (olds.lost) {
      const reason = `The disk of ${olds.stem} is gone, and only a new cluster can take its place. For that, run: ${rebuild}`;
      return [{ reason, loss }];
    }
    const moved = SETTLED.filter(([key]) => olds.backing && olds[key] !== news[key]).map(
      ([key, word]) =>
        `The ${word} of ${olds.stem} cannot change from ${olds[key] ?? "the default"} to ${news[key] ?? "the default"}.`,
    );
    const shrunk = Number(news.sizeGiB) < Number(olds.sizeGiB);
    const shrinking = `The disk of ${olds.stem} has ${olds.sizeGiB}GiB and cannot shrink to ${news.sizeGiB}GiB.`;
    return [...moved, ...(shrunk ? [shrinking] : [])].map((what) => ({
      reason: `${what} Change it back, or lose ${loss} with: ${rebuild}`,
      loss,
    }));
  },

  async create(inputs, context) {
    const { source, stem, backing = "", sizeGiB = 0 } = inputs;
    await storage.openPool(inputs);
    if (source) return { id: await createBase(inputs, source, context) };
    const base = await storage.requireVolume(inputs, backing);
    if (sizeGiB < base.sizeGiB) {
      throw new LabError(`The disk of ${stem} is ${sizeGiB}GiB, below the guest image's ${base.sizeGiB}GiB. Raise it.`);
    }
    const id = storage.volumeName(inputs, `${stem}-${randomId()}`, "qcow2");
    await storage.createOverlay(inputs, id, base.path, sizeGiB);
    return { id };
  },

  async update(name, _olds, news) {
    if (news.source) return;
    const { uri, pool, domain = "", sizeGiB } = news;
    await storage.openPool(news);
    const { path } = await storage.requireVolume(news, name);
    const inUse = (await findDomain(news, domain)) && (await isRunning(uri, domain));
    const grow = (): Promise<string> =>
      inUse
        ? virsh(uri, "blockresize", "--domain", domain, "--path", path, "--size", `${sizeGiB}G`)
        : virsh(uri, "vol-resize", "--pool", pool, "--vol", name, "--capacity", `${sizeGiB}G`);
    await grow().catch((error: Error) => {
      if (!error.message.includes("has snapshots")) throw error;
      throw new LabError(
        `This QEMU cannot grow the disk of ${news.stem} while it has snapshots, so it was left as it is. ` +
          `Change its size back, or delete each snapshot with: ${labCommand("snapshot delete NAME")}\n` +
          `Those that you have made with virsh count too: virsh snapshot-list ${domain}`,
      );
    });
  },

  async read(name, state) {
    // A base image holds nobody's data, and is the last file in the pool when a destroy is cut off.
    if (state.source && (await storage.openPool(state)) && !(await hasMachines(state))) {
      return (await storage.findVolume(state, name)) && {};
    }
    const found = await storage.lookForVolume(state, name);
    if (!found) return state.holdsCluster ? { lost: true } : undefined;
    return state.source ? {} : { sizeGiB: found.sizeGiB, lost: undefined };
  },

  async delete(name, state, { warn }) {
    const open = await storage.tryOpenPool(state);
    if (state.backing && !state.lost && !(open && (await storage.findVolume(state, name)))) {
      warn(`${name} was not found in the pool ${state.pool}. If its folder is not mounted, the file is still there.`);
    }
    if (!open) return;
    // A base image that an upgrade has replaced stays under the disks made from it, and goes with the pool.
    if (!state.source || !(await storage.backsOthers(state, name))) await storage.removeVolume(state, name);
  },
};
