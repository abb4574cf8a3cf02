import { basename } from "node:path";
import { extraDiskDevice, extraDiskSerial, MOST_EXTRA_DISKS } from "../../common/extra-disks";
import { type Element, ownerMark, texts, toXml } from "./xml";

export interface DomainSpec {
  name: string;
  owner: string;
  cpus: number;
  memoryMiB: number;
  network: string;
  /** A bridge of the user's, which the VM joins in place of the network. */
  bridge?: string;
  mac: string;
  diskPath: string;
  seedPath: string;
  extraDiskPaths?: string[];
  kvm: boolean;
  /** For an emulated guest: the most host memory that QEMU keeps translated code in. */
  codeCacheMiB?: number;
}

/** SELinux lets libvirt write logs only here. */
export const LOG_FOLDER = "/var/log/libvirt/qemu";

/** A disk is given by its path: with a disk given as pool and volume, AppArmor denies the guest its base image. */
function disk(path: string, dev: string, driver: Element): Element {
  return {
    $type: "file",
    $device: "disk",
    driver: { $name: "qemu", ...driver },
    source: { $file: path },
    target: { $dev: dev, $bus: "virtio" },
  };
}

/** The guest's flushes reach the host's disk, so a crash of the host does not ruin the file. */
const WRITABLE = { $type: "qcow2", $cache: "writeback" };

/**
 * A guest names its disks in the order of their PCI slots, whatever their targets say. libvirt fills the slots from
 * the lowest up, so these come after the system's disk.
 */
function slotOfExtraDisk(index: number): Element {
  return { $type: "pci", $domain: 0, $bus: 0, $slot: 16 + index, $function: 0 };
}

export function extraDisk(path: string, index: number): Element {
  const named = disk(path, basename(extraDiskDevice(index)), WRITABLE);
  return { ...named, serial: extraDiskSerial(index), address: slotOfExtraDisk(index) };
}

/** It is a disk, since a CD-ROM can appear too late for cloud-init. That finds it by its label, under any name. */
export function seedDisk(path: string, afterExtraDisks: boolean): Element {
  const seed = { ...disk(path, afterExtraDisks ? "vdz" : "vdb", { $type: "raw" }), readonly: "" };
  return afterExtraDisks ? { ...seed, address: slotOfExtraDisk(MOST_EXTRA_DISKS) } : seed;
}

export function domainXml(spec: DomainSpec): string {
  const { extraDiskPaths = [] } = spec;
  return toXml({
    domain: {
      $type: spec.kvm ? "kvm" : "qemu",
      name: spec.name,
      metadata: ownerMark(spec.owner),
      memory: { $unit: "MiB", "#text": spec.memoryMiB },
      vcpu: spec.cpus,
      os: { type: { $arch: "x86_64", $machine: "pc", "#text": "hvm" }, boot: { $dev: "hd" } },
      features: {
        acpi: "",
        apic: "",
        tcg: spec.codeCacheMiB ? { "tb-cache": { $unit: "MiB", "#text": spec.codeCacheMiB } } : undefined,
      },
      // The default model lacks x86-64-v2, which many of today's container images need.
      cpu: spec.kvm ? { $mode: "host-passthrough" } : undefined,
      clock: { $offset: "utc" },
      devices: {
        disk: [
          disk(spec.diskPath, "vda", WRITABLE),
          ...extraDiskPaths.map(extraDisk),
          seedDisk(spec.seedPath, extraDiskPaths.length > 0),
        ],
        controller: { $type: "usb", $model: "none" },
        interface: {
          $type: spec.bridge ? "bridge" : "network",
          mac: { $address: spec.mac },
          source: spec.bridge ? { $bridge: spec.bridge } : { $network: spec.network },
          model: { $type: "virtio" },
        },
        serial: {
          $type: "pty",
          log: { $file: `${LOG_FOLDER}/${spec.name}.${spec.owner}.console.log`, $append: "off" },
        },
        // CentOS 7's boot loader is set up for a screen as well as the serial port.
        video: { model: { $type: "vga" } },
        rng: { $model: "virtio", backend: { $model: "random", "#text": "/dev/urandom" } },
        memballoon: { $model: "none" },
      },
    },
  });
}

export function sizeOf(xml: string): Pick<DomainSpec, "cpus" | "memoryMiB"> {
  const cpus = texts(xml, "domain/vcpu/$current")[0] ?? texts(xml, "domain/vcpu")[0];
  return { cpus: Number(cpus), memoryMiB: Number(texts(xml, "domain/memory")[0]) / 1024 };
}

/** The files that the domain has for disks. */
export function filesOf(xml: string): string[] {
  return texts(xml, "domain/devices/disk/source/$file");
}

export function isEmulated(xml: string): boolean {
  return texts(xml, "domain/$type")[0] === "qemu";
}

// The next two take XML as libvirt prints it, and edit its text, so that all the user has added stays as it is.

/** Release 0.1.0 gave an emulated node's disk a cache that ignores flushes. */
export function withSafeCaching(xml: string): string {
  return xml.replace(/<disk [^]*?<\/disk>/g, (disk) =>
    disk.includes("<target dev='vda'") ? disk.replace("cache='unsafe'", "cache='writeback'") : disk,
  );
}

/** The emulator's default processor becomes the host's. One that the user has chosen stays. */
export function withKvm(xml: string): string {
  const accelerated = xml.replace("<domain type='qemu'", "<domain type='kvm'").replace(/<tcg>[^]*?<\/tcg>/, "");
  const hostProcessor = "<cpu mode='host-passthrough'/>";
  if (!/<cpu[ >]/.test(xml)) return accelerated.replace("<devices>", `${hostProcessor}<devices>`);
  return accelerated.replace(/<cpu [^>]*>\s*<model[^>]*>qemu64<\/model>\s*<\/cpu>/, hostProcessor);
}
