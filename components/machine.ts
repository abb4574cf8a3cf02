import * as pulumi from "@pulumi/pulumi";
import { bootScript, KEEP_NETWORK, networkConfig, userData } from "../common/cloud-init";
import { extraDiskDevice, extraDiskSerial } from "../common/extra-disks";
import type { PoolRef } from "../common/libvirt";
import { type Connection, isControlPlane, type Node } from "../common/node";
import type { PackedDisk } from "../common/packs/format";
import type { Blueprint } from "./distributions/distribution";
import { diskHolding } from "./losses";
import { disownScript, type FromPack } from "./packs/start";
import { type Args, type Credentials, LabResource } from "./resources";

export interface MachineArgs extends Blueprint {
  node: Node;
  /** The VM's name in libvirt. */
  vmName: string;
  /** The URI of its hypervisor, if SSH goes through that. */
  via?: string;
  storage: Args<PoolRef>;
  baseImage: pulumi.Output<string>;
  network: pulumi.Output<string>;
  keys: Credentials;
  preflight: pulumi.Resource;
  fromPack?: FromPack;
  /** The machines that a resize must have shut down before this one. */
  stopsAfter: Promise<Machine[]>;
  /** The machines that must have booted before this one starts. */
  startsAfter: Promise<Machine[]>;
}

type Power = pulumi.CustomResource & { readySince: pulumi.Output<string> };

/** The input `power` of a resource that needs these machines to run. */
export function powerOf(machines: Machine[]): pulumi.Output<string[]> {
  return pulumi.all(machines.map(({ booted }) => booted.readySince));
}

/** One VM with its disks, booted and answering over SSH. */
export class Machine extends pulumi.ComponentResource {
  readonly node: Node;
  /** The id of its disk. Every step that writes to the disk runs again when this changes. */
  readonly volume: pulumi.Output<string>;
  readonly disk: pulumi.CustomResource;
  readonly connection: pulumi.Output<Connection>;
  readonly via?: string;
  readonly domain: pulumi.CustomResource;
  readonly booted: Power;
  readonly publicKey: pulumi.Output<string>;
  readonly fromPack?: FromPack;

  constructor(name: string, args: MachineArgs, opts: pulumi.ComponentResourceOptions) {
    super("okd-lab:index:Machine", name, {}, opts);
    const { plan, distribution, node, vmName, storage, network, keys, via, preflight, fromPack } = args;
    const { fqdn, address, role, group, cpus, memoryMiB, diskGiB, mac } = node;
    const { privateKey, publicKey, hostPrivateKey, hostPublicKey } = keys;
    const user = distribution.guest.user;
    const child = { parent: this, dependsOn: [preflight] };

    const packedDisk = (index: number): Promise<PackedDisk | undefined> | undefined =>
      fromPack?.isUnpacked.then((isUnpacked) => (isUnpacked ? fromPack.disks[index] : undefined));

    const holdsCluster = isControlPlane(role);
    const disk = { stem: node.name, backing: args.baseImage, sizeGiB: diskGiB, domain: vmName, holdsCluster };
    const identity = { fqdn, address, role, group, distribution: plan.distribution, pack: plan.pack?.id };
    const holds = diskHolding(disk);
    this.disk = new LabResource(
      "Volume",
      `${name}-disk`,
      { ...storage, ...disk, ...identity, holds, packed: packedDisk(0) },
      child,
    );
    const volume = this.disk.id;
    // They do not go with the node's own disk, so only `lab rebuild` or an edit of the list loses what they hold.
    const extraDisks = node.extraDisksGiB?.map((sizeGiB, index, listGiB) => {
      const extra = { ...storage, stem: node.name, domain: vmName, holdsCluster, sizeGiB, index, listGiB };
      const holds = { losses: [`${node.name} loses its further disk ${extraDiskDevice(index)}`] };
      return new LabResource(
        "ExtraDisk",
        `${name}-${extraDiskSerial(index)}`,
        { ...extra, holds, packed: packedDisk(index + 1) },
        child,
      ).id;
    });
    const access = pulumi.output({ user, publicKey, hostPrivateKey, hostPublicKey });
    const isUnpacked = pulumi.output(fromPack?.isUnpacked ?? false);
    const disown = pulumi
      .all([publicKey, isUnpacked])
      .apply(([key, packed]) => (packed ? disownScript(args, key) : ""));
    const settings = pulumi.all([access, disown]);
    const firstBoot = {
      userData: settings.apply(([known, script]) => userData(node, known, script)),
      bootScript: settings.apply(([known, script]) => bootScript(node, plan.network, known, script)),
      networkConfig: isUnpacked.apply((packed) => (packed ? KEEP_NETWORK : networkConfig(node, plan.network))),
    };
    const seed = new LabResource("CloudInitDisk", `${name}-seed`, { ...storage, volume, ...firstBoot }, child).id;

    this.node = node;
    this.via = via;
    this.publicKey = publicKey;
    this.fromPack = fromPack;
    this.volume = volume;
    this.connection = pulumi.output({ host: address, user, privateKey, hostKey: hostPublicKey, ...(via && { via }) });
    const vm = { ...storage, node: node.name, network, bridge: plan.network.bridge, connection: this.connection };
    this.domain = new LabResource(
      "Domain",
      name,
      {
        ...vm,
        name: vmName,
        fqdn,
        cpus,
        memoryMiB,
        diskGiB,
        volume,
        seed,
        mac,
        extraDisks: extraDisks && pulumi.all(extraDisks),
      },
      {
        parent: this,
        dependsOn: pulumi
          .output(args.stopsAfter)
          .apply((earlier) => [preflight, ...earlier.map(({ domain }) => domain)]),
      },
    );
    const hardware = pulumi.output([volume, cpus, memoryMiB, diskGiB, ...(extraDisks ?? [])]);
    this.booted = new LabResource(
      "Power",
      `${name}-power`,
      { ...vm, name: this.domain.id, hardware },
      {
        parent: this,
        dependsOn: pulumi.output(args.startsAfter).apply((earlier) => earlier.map(({ booted }) => booted)),
      },
      ["readySince"],
    ) as Power;
    this.registerOutputs();
  }
}
