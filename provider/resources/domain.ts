import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import type { Inputs } from "../../common/resources";
import type { Context, Handler } from "../handler";
import { awaitBoot, switchOn } from "../health/machines";
import { withProgress } from "../host/wait";
import * as libvirt from "../libvirt/domain";
import { openPool, requireVolume } from "../libvirt/storage";

/** `done` is an output, and so is missing after a create or an update that failed. */
type Domain = Inputs["Domain"] & { done?: true };

async function boot(inputs: Domain, { progress }: Context): Promise<void> {
  await switchOn(inputs);
  await awaitBoot(inputs, progress);
}

/** A VM that answers over SSH. Whether it is switched on is the user's business, and no drift. */
export const domain: Handler<Domain> = {
  replacedBy: ["volume"],
  // The guest grows into a larger disk when it boots.
  updatedBy: ["cpus", "memoryMiB", "diskGiB"],
  deleteBeforeReplace: true,

  async create(inputs, context) {
    await openPool(inputs);
    const [kvm, disk, seed] = await Promise.all([
      libvirt.kvmWorks(inputs.uri),
      requireVolume(inputs, inputs.volume),
      requireVolume(inputs, inputs.seed),
    ]);
    await libvirt.defineDomain(inputs.uri, { ...inputs, kvm, diskPath: disk.path, seedPath: seed.path });
    context.exists(inputs.name);
    await boot(inputs, context);
    return { id: inputs.name, outputs: { done: true } };
  },

  async update(name, olds, news, context) {
    const { uri, node, cpus, memoryMiB } = news;
    const found = await libvirt.findDomain(news, name);
    if (!found) throw new LabError(`${name} is gone. Run: ${labCommand("up --refresh")}`);
    await openPool(news);
    const running = await libvirt.isRunning(uri, name);
    // A resize that is cut off leaves the VM off, and the next update must then start it.
    // Until it is done the state keeps the old size, from which the next run can tell that a restart is still to come.
    if (running) context.exists(name, { cpus: olds.cpus, memoryMiB: olds.memoryMiB, diskGiB: olds.diskGiB });
    if (found.cpus !== cpus || found.memoryMiB !== memoryMiB || olds.diskGiB !== news.diskGiB) {
      const line = (): string => `Resizing ${node}${running ? ", with a restart" : ""}`;
      await withProgress(context.progress, line, async () => running && libvirt.shutDown(uri, name));
      await libvirt.resizeDomain(uri, name, cpus, memoryMiB);
    }
    context.exists(name);
    if (running || !olds.done) await boot(news, context);
    return { done: true };
  },

  read: (name, state) => libvirt.findDomain(state, name),
  delete: (name, state) => libvirt.removeDomain(state, name),
};
