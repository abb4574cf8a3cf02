import { digest } from "../../common/digest";
import { LabError } from "../../common/errors";
import type { Inputs } from "../../common/resources";
import { findPreparedImage, obtainBase, withMerged } from "../cache/prepared-image";
import { atCreationOnly, type Handler } from "../handler";
import { withProxy } from "../host/proxy";
import { run } from "../host/run";
import { withProgress } from "../host/wait";
import { hasMachines } from "../libvirt/labs";
import * as storage from "../libvirt/storage";
import { unpackDisk } from "../packs/unpack";

async function requireQcow2(file: string): Promise<void> {
  const info = JSON.parse(await run("qemu-img", ["info", "--output=json", file])) as Record<string, unknown>;
  if (info.format !== "qcow2" || info["backing-filename"]) {
    throw new LabError(`The guest image ${file} is not a self-contained qcow2 disk. Correct sources.guestImage.`);
  }
}

function contentOf(source: Inputs["BaseImage"]["source"]): unknown {
  return source.kind === "packed" ? source.disk.sha256 : source;
}

/** The guest image in a pool, under the nodes' disks. Those do not follow a change of it. The id is its volume's name. */
export const baseImage: Handler<Inputs["BaseImage"]> = {
  onChange: {
    // A pack may have moved, and its disk is the same.
    source: (from, to) => (digest(contentOf(from)) === digest(contentOf(to)) ? [] : "replace"),
    pool: "replace",
    owner: "replace",
    stamp(from, to) {
      // A local image that has been deleted since the build has no stamp, and its copy in the pool stays.
      if (!to) return [];
      // Where none was recorded there is nothing to compare with, so the update only records it.
      return from ? "replace" : "update";
    },
    ...atCreationOnly("uri", "preparedImage", "proxy"),
  },

  async create(inputs, { progress, warn }) {
    const { source, stamp, preparedImage, proxy } = inputs;
    const id = storage.volumeName(inputs, `base-${digest(stamp ? [source, stamp] : contentOf(source))}`, "qcow2");
    await storage.openPool(inputs);
    if (await storage.backsOthers(inputs, id)) return { id };
    if (source.kind === "packed") {
      await storage.removeVolume(inputs, id);
      await storage.createBlank(inputs, id, Math.ceil(source.disk.sizeGiB));
      await withProxy(proxy, () => unpackDisk(inputs, id, source.disk, {}, progress));
      return { id };
    }
    const file = await withProxy(proxy, () => obtainBase(source, progress, warn));
    await requireQcow2(file);
    const prepared = preparedImage && (await findPreparedImage(preparedImage, file, warn));
    const upload = (disk: string): Promise<void> => storage.uploadVolume(inputs, id, disk);
    await withProgress(progress, `Uploading the ${prepared ? "prepared " : ""}${source.name}`, () =>
      prepared ? withMerged(prepared, file, upload) : upload(file),
    );
    return { id };
  },

  update: async () => undefined,

  async read(name, state) {
    if (!(await storage.openPool(state))) return {};
    // It is the last file in the pool when a destroy is cut off, so an empty pool need not be one that is unmounted.
    const look = (await hasMachines(state)) ? storage.lookForVolume : storage.findVolume;
    return (await look(state, name)) && {};
  },

  async delete(name, state) {
    // One that an upgrade has replaced stays under the disks made from it, and goes with the pool.
    if (!(await storage.tryOpenPool(state)) || (await storage.backsOthers(state, name))) return;
    await storage.removeVolume(state, name);
  },
};
