import * as pulumi from "@pulumi/pulumi";
import type { Blueprint } from "../distributions";
import { needsOf } from "../distributions/needs";
import { hostEntries } from "../plan/hosts";
import { libvirtName, masterOf } from "../plan/plan";
import { Machine } from "./machine";
import { Credentials, LabResource, proxyInput } from "./resources";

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
    const needs = needsOf(blueprint, own);
    const proxy = proxyInput(plan);
    const preflight = new LabResource("Preflight", `${name}-preflight`, { ...needs, proxy }, child);
    const site = { uri: needs.uri, owner: keys.id };
    const claim = new LabResource("Claim", `${name}-claim`, site, { ...child, dependsOn: [preflight] });
    const checked = { ...child, dependsOn: [preflight, claim] };
    const network = new LabResource(
      "Network",
      `${name}-network`,
      {
        ...site,
        ...needs.network,
        domain: plan.domain,
        routeDomain,
        routerAddress: masterOf(plan).address,
        hosts: hostEntries(plan, routes),
      },
      checked,
    ).id;
    const path = needs.storagePath;
    const storage = {
      ...site,
      pool: new LabResource("Pool", `${name}-pool`, { ...site, pool: own, path }, checked).id,
    };
    const source = distribution.guestImage(plan);
    const baseImage = new LabResource("Volume", `${name}-image`, { ...storage, stem: "base", source, proxy }, checked)
      .id;

    this.libvirtName = own;
    this.keys = keys;
    const shared = { ...blueprint, storage, baseImage, network, keys, preflight };
    this.machines = plan.nodes.map(
      (node) => new Machine(`${name}-${node.name}`, { ...shared, node, domain: `${own}-${node.name}` }, child),
    );
    this.registerOutputs();
  }
}
