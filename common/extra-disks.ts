/** The names of a node's further disks. `index` is a disk's place in the node's `disks`, and counts from 0. */

/** Each takes a PCI slot, and a VM has 31 of those for all its devices. */
export const MOST_EXTRA_DISKS = 8;

/** The guest shows the disk as `/dev/disk/by-id/virtio-` and this. */
export function extraDiskSerial(index: number): string {
  return `disk${index + 1}`;
}

/** The disk's name in the guest. The system's own disk is `/dev/vda`. */
export function extraDiskDevice(index: number): string {
  return `/dev/vd${String.fromCharCode("b".charCodeAt(0) + index)}`;
}
