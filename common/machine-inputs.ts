/** The inputs of those of our resources that live on a hypervisor. */
import type { Artefact, PreparedImageRecipe } from "./artefact";
import type { HypervisorRef, NetworkSpec, PoolRef } from "./libvirt";
import type { Connection, DistributionName, HostEntry, Node, Role } from "./node";
import type { PackedDisk } from "./packs/format";
import type { Proxy } from "./requirements";

export interface Vm extends PoolRef {
  /** The VM's name in libvirt. */
  name: string;
  /** The name of the node that it is. */
  node: string;
  network: string;
  bridge?: string;
  connection: Connection;
}

export interface MachineInputs {
  /** `pool` is given for every hypervisor but the first. */
  Claim: HypervisorRef & { pool?: string };
  /** On a `bridge`, it only records what the guests were told. `outside` then has their gateway and name server. */
  Network: NetworkSpec & { existing: boolean; hosts: HostEntry[]; bridge?: string; outside?: string };
  Pool: PoolRef & { path: string };
  PreparedImage: PoolRef & {
    recipe: PreparedImageRecipe;
    /** A check that may print results, and the scripts that run before and after the recipe's own. */
    scripts: { check?: string; before: string; after: string };
    /** The node whose size and address the builder borrows, and that node's name in libvirt. */
    node: Node;
    master: string;
    user: string;
    via?: string;
    network: string;
    bridge?: string;
    networkConfig: string;
    proxy?: Proxy;
  };
  BaseImage: PoolRef & {
    source: Artefact | { kind: "packed"; name: string; disk: PackedDisk };
    /** The stamp changes with the content of a local `source`. */
    stamp?: string;
    /** The key of a prepared image, which is merged in if the cache has it. */
    preparedImage?: string;
    proxy?: Proxy;
  };
  /** A node's disk. */
  Volume: PoolRef & {
    /** The node's name, with which the volume's name starts. */
    stem: string;
    /** The base image that it is a copy-on-write overlay of. */
    backing: string;
    sizeGiB: number;
    /** The name of its VM in libvirt. */
    domain: string;
    /** The guest learns these at its first boot, and keeps them. */
    fqdn: string;
    address: string;
    role: Role;
    /** The node's OKD node group, unless that is its role's. */
    group?: string;
    distribution: DistributionName;
    /** Whether the cluster is lost with this disk. */
    holdsCluster: boolean;
    /** A refresh sets this when it cannot find a disk that holds the cluster. */
    lost?: boolean;
    /** The id of the pack that the lab has started from. */
    pack?: string;
    /** What the disk is filled with, if it comes from that pack. */
    packed?: PackedDisk;
  };
  /** One entry of a node's `disks`. */
  ExtraDisk: PoolRef &
    Pick<MachineInputs["Volume"], "stem" | "sizeGiB" | "domain" | "packed"> & {
      /** Its place in the list, from 0, and the sizes of the whole list. */
      index: number;
      listGiB: number[];
      /** Whether the cluster is lost when its node is rebuilt. */
      holdsCluster: boolean;
    };
  CloudInitDisk: PoolRef & { volume: string; userData: string; networkConfig: string; bootScript?: string };
  Domain: Vm & {
    fqdn: string;
    cpus: number;
    memoryMiB: number;
    diskGiB: number;
    volume: string;
    seed: string;
    /** The volumes of its further disks, in order, if it has any. */
    extraDisks?: string[];
    mac: string;
  };
  /** `hardware` changes with the VM's disks and size, any of which means a new boot. */
  Power: Vm & { hardware: (string | number)[] };
}
