import { basename } from "node:path";

interface BlockDevice {
  qdev: string;
  inserted: { file: string };
}

/** The files of a running VM's virtio disks in the order of their PCI slots, which is that of vda, vdb and so on. */
export async function guestDisks(domain: string, virsh: (...args: string[]) => Promise<string>) {
  const ask = async (execute: string) =>
    JSON.parse(await virsh("qemu-monitor-command", domain, JSON.stringify({ execute }))).return;
  const blocks: BlockDevice[] = await ask("query-block");
  const [bus]: { devices: { slot: number; qdev_id: string }[] }[] = await ask("query-pci");
  return bus.devices
    .toSorted((a, b) => a.slot - b.slot)
    .flatMap(({ qdev_id: id }) => blocks.filter(({ qdev }) => qdev.includes(`/${id}/virtio-backend`)))
    .map(({ inserted }) => basename(inserted.file));
}
