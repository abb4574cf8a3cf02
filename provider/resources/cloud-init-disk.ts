import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { withScratch } from "../../common/paths";
import type { Inputs } from "../../common/resources";
import type { Handler } from "../handler";
import { run } from "../host/run";
import { lookForVolume, openPool, ownsPool, removeVolume, tryOpenPool, uploadVolume } from "../libvirt/storage";

/** A NoCloud seed. Its data counts at a disk's first boot only, so a change to it is no change to the lab. */
export const cloudInitDisk: Handler<Inputs["CloudInitDisk"]> = {
  onChange: {
    volume: "replace",
    uri: "at creation only",
    owner: "at creation only",
    pool: "at creation only",
    userData: "at creation only",
    networkConfig: "at creation only",
  },

  async create(inputs) {
    const id = inputs.volume.replace(/\.qcow2$/, ".iso");
    const files = {
      // With a new instance id cloud-init would redo its first-boot steps.
      "meta-data": `instance-id: ${inputs.volume.split(".")[0]}\n`,
      "user-data": inputs.userData,
      "network-config": inputs.networkConfig,
    };
    await openPool(inputs);
    await withScratch(async (cwd) => {
      for (const [name, text] of Object.entries(files)) await writeFile(join(cwd, name), text);
      await run("genisoimage", ["-quiet", "-o", "seed.iso", "-V", "cidata", "-J", "-r", ...Object.keys(files)], {
        cwd,
      });
      await uploadVolume(inputs, id, join(cwd, "seed.iso"));
    });
    return { id };
  },

  async read(id, state) {
    // The Pool resource defines a missing pool again, and only then can its files be seen.
    if (!(await ownsPool(state))) return {};
    return (await lookForVolume(state, id)) && {};
  },

  async delete(id, state) {
    if (await tryOpenPool(state)) await removeVolume(state, id);
  },
};
