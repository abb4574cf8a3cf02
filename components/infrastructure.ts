import * as pulumi from "@pulumi/pulumi";
import { digest } from "../common/digest";
import { isControlPlane, libvirtName, type Node } from "../common/node";
import { isOverSsh, type Tunnel, tunnelFor } from "../common/remote";
import { guestImageStamp } from "../common/stamps";
import { hostEntries } from "./config/hosts";
import { hypervisorsOf, libvirtUriOf } from "./config/plan";
import type { Blueprint } from "./distributions/distribution";
import { requirementsOf } from "./distributions/requirements";
import { isVmOf, nodeOfVm } from "./losses";
import { Machine, type MachineArgs } from "./machine";
import { preparedImageResource } from "./prepared-image";
import { comingLosses, readRecorded } from "./recorded";
import { Credentials, LabResource, proxyInput } from "./resources";

interface Site extends Pick<MachineArgs, "storage" | "via"> {
  /** The start of its resources' names. */
  prefix: string;
  claim: pulumi.Resource;
}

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
    const endpoints = distribution.access.endpoints(plan);
    const own = libvirtName(pulumi.getProject(), pulumi.getStack(), name);
    const child = { parent: this };

    const keys = new Credentials(`${name}-credentials`, child);
    const needs = requirementsOf(blueprint, own);
    const proxy = proxyInput(plan);
    const preflight = new LabResource("Preflight", `${name}-preflight`, { ...needs, proxy }, child);
    const pools: pulumi.Resource[] = [];
    const sites = hypervisorsOf(plan, process.env).map((uri): Site => {
      const prefix = uri === needs.uri ? name : `${name}-on-${digest(uri, 6)}`;
      const site = { uri, owner: keys.id };
      const claim = new LabResource(
        "Claim",
        `${prefix}-claim`,
        { ...site, ...(pools.length && { pool: own }) },
        { ...child, dependsOn: [preflight, ...pools] },
      );
      const checked = { ...child, dependsOn: [preflight, claim] };
      const pool = new LabResource("Pool", `${prefix}-pool`, { ...site, pool: own, path: needs.storagePath }, checked);
      pools.push(pool);
      return { prefix, claim, storage: { ...site, pool: pool.id }, via: isOverSsh(uri) ? uri : undefined };
    });
    const [first] = sites as [Site];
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

    const { preparedImage: layer } = needs;
    const baked = layer
      ? [preparedImageResource(name, { ...blueprint, ...first, layer, network, libvirtName: own }, child)]
      : [];
    const source = distribution.image.base(plan);
    const stamp = guestImageStamp(source);
    const places = sites.map(({ prefix, claim, storage, via }) => {
      const inputs = { ...storage, stem: "base", source, stamp, layer: layer && digest(layer), proxy };
      const image = new LabResource("Volume", `${prefix}-image`, inputs, {
        ...child,
        dependsOn: [preflight, claim, ...baked],
      });
      return { storage, via, baseImage: image.id };
    });

    this.libvirtName = own;
    this.tunnel = tunnelFor(needs.uri, own);
    this.keys = keys;

    const recorded = readRecorded();
    const machineOf = (node: Node, restartsAfter: MachineArgs["restartsAfter"]): Machine => {
      const place = places.find(
        ({ storage }) => storage.uri === libvirtUriOf(plan, process.env, node),
      ) as (typeof places)[0];
      const args = { ...blueprint, ...place, network, keys, preflight, node, domain: `${own}-${node.name}` };
      return new Machine(`${name}-${node.name}`, { ...args, restartsAfter }, child);
    };
    const workers = plan.nodes.filter(({ role }) => !isControlPlane(role)).map((node) => machineOf(node, []));
    // A resize takes the workers down first, while the API and the master's NFS export are there for their pods.
    // Only VMs that exist wait for each other, so that new ones boot side by side.
    const built = recorded.then((all) => new Set(all.filter((each) => isVmOf(name, each)).map(nodeOfVm)));
    const builtWorkers = async (waiting: Node): Promise<pulumi.Resource[]> => {
      const nodes = await built;
      if (!nodes.has(waiting.name)) return [];
      return workers.filter(({ node }) => nodes.has(node.name)).map(({ booted }) => booted);
    };
    this.machines = plan.nodes.map(
      (node) => workers.find((worker) => worker.node === node) ?? machineOf(node, builtWorkers(node)),
    );
    void recorded.then((all) => {
      for (const loss of comingLosses(name, blueprint, all)) void pulumi.log.warn(`Data is lost: ${loss}.`);
    });
    this.registerOutputs();
  }
}
