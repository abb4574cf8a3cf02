import type { Inputs } from "../../common/resources";
import { atCreationOnly, type Handler } from "../handler";
import { withProgress } from "../host/wait";
import * as libvirt from "../libvirt/domain";
import { changedDefinition, redefine } from "../libvirt/extra-disks";
import { hypervisorAnswers } from "../libvirt/reachable";
import { openPool, requireVolume } from "../libvirt/storage";

async function pathsOf(
  vm: Inputs["Domain"],
): Promise<{ diskPath: string; seedPath: string; extraDiskPaths: string[] }> {
  await openPool(vm);
  const pathOf = async (volume: string): Promise<string> => (await requireVolume(vm, volume)).path;
  const [diskPath, seedPath, ...extraDiskPaths] = await Promise.all([
    pathOf(vm.volume),
    pathOf(vm.seed),
    ...(vm.extraDisks ?? []).map(pathOf),
  ]);
  return { diskPath, seedPath, extraDiskPaths };
}

async function define(vm: Inputs["Domain"]): Promise<void> {
  const [kvm, paths] = await Promise.all([libvirt.kvmWorks(vm.uri), pathsOf(vm)]);
  await libvirt.defineDomain(vm.uri, { ...vm, ...paths, kvm });
}

/** The definition of a VM. The Power resource starts it, also after a resize has shut it down. */
export const domain: Handler<Inputs["Domain"]> = {
  onChange: {
    volume: "replace",
    cpus: "update",
    memoryMiB: "update",
    // The guest grows into a larger disk when it boots.
    diskGiB: "update",
    // Only a boot gives the guest's disks their names in order.
    extraDisks: "update",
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
    const hasExtraDisks = olds.extraDisks ?? news.extraDisks;
    const withDisks = hasExtraDisks && (await changedDefinition(news, name, await pathsOf(news)));
    const isResized = found.cpus !== cpus || found.memoryMiB !== memoryMiB || olds.diskGiB !== news.diskGiB;
    if (!isResized && !withDisks) return;
    if (await libvirt.isRunning(uri, name)) {
      const line = `${isResized ? "Resizing" : "Changing the disks of"} ${node}, with a restart`;
      await withProgress(progress, line, () => libvirt.shutDown(uri, name));
    }
    if (withDisks) await redefine(uri, name, withDisks);
    await libvirt.resizeDomain(uri, name, cpus, memoryMiB);
  },

  read: (name, state) => libvirt.findDomain(state, name),
  delete: (name, state) => libvirt.removeDomain(state, name),
};
