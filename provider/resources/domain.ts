import * as libvirt from "../../host/libvirt/domain";
import { serialLog } from "../../host/libvirt/domain-xml";
import { ownsNetwork, startNetwork } from "../../host/libvirt/network";
import { openPool, requireVolume } from "../../host/libvirt/storage";
import { lastWords } from "../../host/run";
import { ssh } from "../../host/ssh";
import { waitFor, withTicks } from "../../host/wait";
import { LAB } from "../../plan/command";
import { LabError } from "../../plan/errors";
import type { Context, Handler } from "../handler";
import type { Inputs } from "../types";

/** `done` is an output, and so is missing after a create or an update that failed. */
type Domain = Inputs["Domain"] & { done?: true };

const BOOT_MINUTES = 15;
const CLOUD_INIT_DONE = "timeout 120 sh -c 'until [ -e /run/cloud-init/result.json ]; do sleep 1; done'";

async function boot(inputs: Domain, { progress }: Context): Promise<void> {
  const { uri, name, node, network, connection } = inputs;
  if (await ownsNetwork(inputs, network)) await startNetwork(uri, network);
  await libvirt.startDomain(uri, name);
  let said = "";
  const booted = async (): Promise<boolean> => {
    const state = await libvirt.domainState(uri, name);
    if (state.startsWith("shut off")) throw new LabError(`${node} switched off while it was booting.`);
    if (state === libvirt.STALLED) {
      throw new LabError(`${node} is paused, as its disk cannot be written: No space left on device? Free some.`);
    }
    const result = await ssh(connection, [CLOUD_INIT_DONE]);
    said = result.connected ? "cloud-init has not finished." : lastWords(result);
    return result.status === 0;
  };
  const line = (): string => `Waiting for ${node} to boot`;
  if (await withTicks(progress, line, () => waitFor(BOOT_MINUTES * 60, booted, 2))) return;
  throw new LabError(
    `${node} is not up after ${BOOT_MINUTES} minutes: ${said}\nFor its console, run on the hypervisor: sudo tail -n 40 ${serialLog(name)}`,
  );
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
    if (!found) throw new LabError(`${name} is gone. Run: ${LAB} up --refresh`);
    await openPool(news);
    const running = await libvirt.isRunning(uri, name);
    // A resize that is cut off leaves the VM off, and the next update must then start it.
    if (running) context.exists(name);
    if (found.cpus !== cpus || found.memoryMiB !== memoryMiB || olds.diskGiB !== news.diskGiB) {
      context.progress(`Resizing ${node}${running ? ", with a restart" : ""}`);
      if (running) await libvirt.stopDomain(uri, name);
      await libvirt.resizeDomain(uri, name, cpus, memoryMiB);
    }
    context.exists(name);
    if (running || !olds.done) await boot(news, context);
    return { done: true };
  },

  read: (name, state) => libvirt.findDomain(state, name),
  delete: (name, state) => libvirt.removeDomain(state, name),
};
