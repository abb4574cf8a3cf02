import type { Inputs } from "../../common/resources";
import { atCreationOnly, type Handler } from "../handler";
import { withProgress } from "../host/wait";
import * as libvirt from "../libvirt/domain";
import { hypervisorAnswers } from "../libvirt/reachable";
import { openPool, requireVolume } from "../libvirt/storage";

async function define(vm: Inputs["Domain"]): Promise<void> {
  await openPool(vm);
  const [kvm, disk, seed] = await Promise.all([
    libvirt.kvmWorks(vm.uri),
    requireVolume(vm, vm.volume),
    requireVolume(vm, vm.seed),
  ]);
  await libvirt.defineDomain(vm.uri, { ...vm, kvm, diskPath: disk.path, seedPath: seed.path });
}

/** The definition of a VM. The Power resource starts it, also after a resize has shut it down. */
export const domain: Handler<Inputs["Domain"]> = {
  onChange: {
    volume: "replace",
    cpus: "update",
    memoryMiB: "update",
    // The guest grows into a larger disk when it boots.
    diskGiB: "update",
    ...atCreationOnly("uri", "owner", "pool", "name", "node"),
    ...atCreationOnly("fqdn", "seed", "network", "bridge", "mac", "connection"),
  },
  deleteBeforeReplace: true,

  async inspect(vm) {
    if (!(await hypervisorAnswers(vm.uri)) || (await libvirt.findDomain(vm, vm.name))) return undefined;
    return `The VM of ${vm.node} is gone, so up defines it again on its disk.`;
  },

  async create(vm) {
    await define(vm);
    return { id: vm.name };
  },

  async update(name, olds, news, { progress }) {
    const { uri, node, cpus, memoryMiB } = news;
    const found = await libvirt.findDomain(news, name);
    if (!found) return define(news);
    if (found.cpus === cpus && found.memoryMiB === memoryMiB && olds.diskGiB === news.diskGiB) return;
    if (await libvirt.isRunning(uri, name)) {
      await withProgress(progress, `Resizing ${node}, with a restart`, () => libvirt.shutDown(uri, name));
    }
    await libvirt.resizeDomain(uri, name, cpus, memoryMiB);
  },

  read: (name, state) => libvirt.findDomain(state, name),
  delete: (name, state) => libvirt.removeDomain(state, name),
};
