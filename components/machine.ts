import * as pulumi from "@pulumi/pulumi";
import { networkConfig, userData } from "../common/cloud-init";
import type { PoolRef } from "../common/libvirt";
import { type Connection, isControlPlane, type Node } from "../common/node";
import type { Blueprint } from "./distributions/distribution";
import { type Args, type Credentials, LabResource } from "./resources";

export interface MachineArgs extends Blueprint {
  node: Node;
  /** Its name in libvirt. */
  domain: string;
  /** Its hypervisor, if SSH goes through that. */
  via?: string;
  storage: Args<PoolRef>;
  baseImage: pulumi.Output<string>;
  network: pulumi.Output<string>;
  keys: Credentials;
  preflight: pulumi.Resource;
  /** The VMs whose restart must be over before this one's begins. */
  restartsAfter: Promise<pulumi.Resource[]> | pulumi.Resource[];
}

/** One VM with its disks, booted and answering over SSH. */
export class Machine extends pulumi.ComponentResource {
  readonly node: Node;
  /** New whenever the disk is, so every step that writes to the disk is triggered by it. */
  readonly volume: pulumi.Output<string>;
  readonly disk: pulumi.CustomResource;
  readonly connection: pulumi.Output<Connection>;
  readonly via?: string;
  readonly booted: pulumi.Resource;

  constructor(name: string, args: MachineArgs, opts: pulumi.ComponentResourceOptions) {
    super("okd-lab:index:Machine", name, {}, opts);
    const { plan, distribution, node, domain, storage, network, keys, via } = args;
    const { fqdn, address, role, cpus, memoryMiB, diskGiB, mac } = node;
    const { privateKey, publicKey, hostPrivateKey, hostPublicKey } = keys;
    const user = distribution.guest.user;
    const child = { parent: this, dependsOn: [args.preflight] };

    this.disk = new LabResource(
      "Volume",
      `${name}-disk`,
      {
        ...storage,
        stem: node.name,
        backing: args.baseImage,
        sizeGiB: diskGiB,
        domain,
        fqdn,
        address,
        role,
        ...(node.group && { group: node.group }),
        distribution: plan.distribution,
        holdsCluster: isControlPlane(role),
      },
      child,
    );
    const volume = this.disk.id;
    const access = pulumi.output({ user, publicKey, hostPrivateKey, hostPublicKey });
    const firstBoot = {
      userData: access.apply((known) => userData(node, known)),
      networkConfig: networkConfig(node, plan.network),
    };
    const seed = new LabResource("CloudInitDisk", `${name}-seed`, { ...storage, volume, ...firstBoot }, child).id;

    this.node = node;
    this.via = via;
    this.volume = volume;
    this.connection = pulumi.output({ host: address, user, privateKey, hostKey: hostPublicKey, ...(via && { via }) });
    const hardware = { cpus, memoryMiB, diskGiB, volume, seed, network, bridge: plan.network.bridge, mac };
    this.booted = new LabResource(
      "Domain",
      name,
      { ...storage, ...hardware, name: domain, node: node.name, fqdn, connection: this.connection },
      { ...child, dependsOn: pulumi.output(args.restartsAfter).apply((earlier) => [args.preflight, ...earlier]) },
    );
    this.registerOutputs();
  }
}
