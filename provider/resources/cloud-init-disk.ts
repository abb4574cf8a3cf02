import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { SEED_SCRIPT } from "../../common/cloud-init";
import { withScratch } from "../../common/paths";
import type { Inputs } from "../../common/resources";
import { atCreationOnly, type Handler } from "../handler";
import { run } from "../host/run";
import { lookForVolume, openPool, ownsPool, removeVolume, tryOpenPool, uploadVolume } from "../libvirt/storage";

/** Gives the name of the seed's volume. */
export async function createSeed(inputs: Inputs["CloudInitDisk"]): Promise<string> {
  const id = inputs.volume.replace(/\.qcow2$/, ".iso");
  const files = {
    // With a new instance id cloud-init would redo its first-boot steps.
    "meta-data": `instance-id: ${inputs.volume.split(".")[0]}\n`,
    "user-data": inputs.userData,
    "network-config": inputs.networkConfig,
    ...(inputs.bootScript && { [SEED_SCRIPT]: inputs.bootScript }),
  };
  await openPool(inputs);
  await withScratch(async (cwd) => {
    for (const [name, text] of Object.entries(files)) await writeFile(join(cwd, name), text);
    await run("genisoimage", ["-quiet", "-o", "seed.iso", "-V", "cidata", "-J", "-r", ...Object.keys(files)], {
      cwd,
    });
    await uploadVolume(inputs, id, join(cwd, "seed.iso"));
  });
  return id;
}

/** A NoCloud seed. Its data counts at a disk's first boot only, so a change to it is no change to the lab. */
export const cloudInitDisk: Handler<Inputs["CloudInitDisk"]> = {
  onChange: {
    volume: "replace",
    ...atCreationOnly("uri", "owner", "pool", "userData", "networkConfig", "bootScript"),
  },

  create: async (inputs) => ({ id: await createSeed(inputs) }),

  async read(id, state) {
    // The Pool resource defines a missing pool again, and only then can its files be seen.
    if (!(await ownsPool(state))) return {};
    return (await lookForVolume(state, id)) && {};
  },

  async delete(id, state) {
    if (await tryOpenPool(state)) await removeVolume(state, id);
  },
};
