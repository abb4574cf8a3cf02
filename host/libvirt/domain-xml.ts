import { type Element, ownerMark, toXml } from "./xml";

export interface DomainSpec {
  name: string;
  owner: string;
  cpus: number;
  memoryMiB: number;
  network: string;
  /** In place of the network. */
  bridge?: string;
  mac: string;
  diskPath: string;
  seedPath: string;
  kvm: boolean;
}

export function serialLog(name: string): string {
  return `/var/log/libvirt/qemu/${name}-serial.log`;
}

/** By path: with a disk given as pool and volume, AppArmor denies the guest its base image. */
function disk(path: string, dev: string, driver: Element): Element {
  return {
    $type: "file",
    $device: "disk",
    driver: { $name: "qemu", ...driver },
    source: { $file: path },
    target: { $dev: dev, $bus: "virtio" },
  };
}

export function domainXml(spec: DomainSpec): string {
  return toXml({
    domain: {
      $type: spec.kvm ? "kvm" : "qemu",
      name: spec.name,
      metadata: ownerMark(spec.owner),
      memory: { $unit: "MiB", "#text": spec.memoryMiB },
      vcpu: spec.cpus,
      os: { type: { $arch: "x86_64", $machine: "pc", "#text": "hvm" }, boot: { $dev: "hd" } },
      features: { acpi: "", apic: "" },
      // The default model lacks x86-64-v2, which many of today's container images need.
      cpu: spec.kvm ? { $mode: "host-passthrough" } : undefined,
      clock: { $offset: "utc" },
      devices: {
        disk: [
          // An emulated guest is slow enough without waiting for the host's disk.
          disk(spec.diskPath, "vda", { $type: "qcow2", $cache: spec.kvm ? "writeback" : "unsafe" }),
          // A CD-ROM can appear too late for cloud-init.
          { ...disk(spec.seedPath, "vdb", { $type: "raw" }), readonly: "" },
        ],
        controller: { $type: "usb", $model: "none" },
        interface: {
          $type: spec.bridge ? "bridge" : "network",
          mac: { $address: spec.mac },
          source: spec.bridge ? { $bridge: spec.bridge } : { $network: spec.network },
          model: { $type: "virtio" },
        },
        serial: { $type: "pty", log: { $file: serialLog(spec.name), $append: "off" } },
        // CentOS 7's boot loader is set up for a screen as well as the serial port.
        video: { model: { $type: "vga" } },
        rng: { $model: "virtio", backend: { $model: "random", "#text": "/dev/urandom" } },
        memballoon: { $model: "none" },
      },
    },
  });
}
