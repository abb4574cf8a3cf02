import * as pulumi from "@pulumi/pulumi";
import type { Blueprint } from "../distributions";
import { hostEntries } from "../plan/hosts";
import { libvirtName, libvirtUriOf, masterOf } from "../plan/plan";
import { Machine } from "./machine";
import { Credentials, LabResource } from "./resources";

/** All that lives in libvirt: network, pool, base image and machines. */
export class Infrastructure extends pulumi.ComponentResource {
  /** What the lab's network and pool are called, and what its domains' names start with. */
  readonly libvirtName: string;
  readonly keys: Credentials;
  /** The master first. */
  readonly machines: Machine[];

  constructor(name: string, blueprint: Blueprint, opts?: pulumi.ComponentResourceOptions) {
    super("okd-lab:index:Infrastructure", name, {}, opts);
    const { plan, distribution } = blueprint;
    const { routeDomain, routes } = distribution.endpoints(plan);
    const own = libvirtName(pulumi.getProject(), pulumi.getStack(), name);
    const child = { parent: this };

    const keys = new Credentials(`${name}-credentials`, child);
    const site = { uri: libvirtUriOf(plan, process.env), owner: keys.id };
    const network = new LabResource(
      "Network",
      `${name}-network`,
      {
        ...site,
        name: plan.network.existing ?? own,
        existing: plan.network.existing !== undefined,
        cidr: plan.network.cidr,
        domain: plan.domain,
        routeDomain,
        routerAddress: masterOf(plan).address,
        hosts: hostEntries(plan, routes),
      },
      child,
    ).id;
    // AppArmor and SELinux expect disks under this tree.
    const path = plan.storagePath ?? `/var/lib/libvirt/images/${own}`;
    const storage = { ...site, pool: new LabResource("Pool", `${name}-pool`, { ...site, pool: own, path }, child).id };
    const source = distribution.guestImage(plan);
    const baseImage = new LabResource("Volume", `${name}-image`, { ...storage, stem: "base", source }, child).id;

    this.libvirtName = own;
    this.keys = keys;
    const shared = { ...blueprint, storage, baseImage, network, keys };
    this.machines = plan.nodes.map(
      (node) => new Machine(`${name}-${node.name}`, { ...shared, node, domain: `${own}-${node.name}` }, child),
    );
    this.registerOutputs();
  }
}
