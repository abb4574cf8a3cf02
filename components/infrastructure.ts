import * as pulumi from "@pulumi/pulumi";
import type { Blueprint } from "../distributions";
import { needsOf } from "../distributions/needs";
import { digest } from "../plan/digest";
import { hostEntries } from "../plan/hosts";
import { hypervisorsOf, libvirtName, libvirtUriOf } from "../plan/plan";
import { isOverSsh, type Tunnel, tunnelFor } from "../plan/remote";
import { Machine, type MachineArgs } from "./machine";
import { Credentials, LabResource, proxyInput } from "./resources";

/** All that lives in libvirt: the network, a pool and a base image on each hypervisor, and the machines. */
export class Infrastructure extends pulumi.ComponentResource {
  /** What the lab's network and pool are called, and what its domains' names start with. */
  readonly libvirtName: string;
  readonly tunnel?: Tunnel;
  readonly keys: Credentials;
  /** In the plan's order. */
  readonly machines: Machine[];

  constructor(name: string, blueprint: Blueprint, opts?: pulumi.ComponentResourceOptions) {
    super("okd-lab:index:Infrastructure", name, {}, opts);
    const { plan, distribution } = blueprint;
    const endpoints = distribution.endpoints(plan);
    const own = libvirtName(pulumi.getProject(), pulumi.getStack(), name);
    const child = { parent: this };

    const keys = new Credentials(`${name}-credentials`, child);
    const needs = needsOf(blueprint, own);
    const proxy = proxyInput(plan);
    const preflight = new LabResource("Preflight", `${name}-preflight`, { ...needs, proxy }, child);
    const source = distribution.guestImage(plan);
    const hypervisor = (uri: string): Pick<MachineArgs, "storage" | "baseImage"> & { claim: pulumi.Resource } => {
      const prefix = uri === needs.uri ? name : `${name}-on-${digest(uri, 6)}`;
      const site = { uri, owner: keys.id };
      const claim = new LabResource("Claim", `${prefix}-claim`, site, { ...child, dependsOn: [preflight] });
      const checked = { ...child, dependsOn: [preflight, claim] };
      const pool = new LabResource("Pool", `${prefix}-pool`, { ...site, pool: own, path: needs.storagePath }, checked);
      const storage = { ...site, pool: pool.id };
      const image = new LabResource("Volume", `${prefix}-image`, { ...storage, stem: "base", source, proxy }, checked);
      return { claim, storage, baseImage: image.id };
    };
    const first = hypervisor(needs.uri);
    const others = new Map(
      hypervisorsOf(plan, process.env)
        .slice(1)
        .map((uri) => [uri, hypervisor(uri)]),
    );
    const network = new LabResource(
      "Network",
      `${name}-network`,
      {
        uri: needs.uri,
        owner: keys.id,
        ...needs.network,
        routed: plan.network.mode === "route" || undefined,
        outside: plan.network.bridge && `${plan.network.gateway} and ${plan.network.dns}`,
        routeDomain: endpoints.routeDomain,
        routerAddress: endpoints.router.address,
        hosts: hostEntries(plan, endpoints),
      },
      { ...child, dependsOn: [preflight, first.claim] },
    ).id;

    this.libvirtName = own;
    this.tunnel = tunnelFor(needs.uri, own);
    this.keys = keys;
    this.machines = plan.nodes.map((node) => {
      const uri = libvirtUriOf(plan, process.env, node);
      const place = {
        ...(others.get(uri) ?? first),
        via: isOverSsh(uri) ? uri : undefined,
        domain: `${own}-${node.name}`,
      };
      return new Machine(`${name}-${node.name}`, { ...blueprint, ...place, network, keys, preflight, node }, child);
    });
    this.registerOutputs();
  }
}
