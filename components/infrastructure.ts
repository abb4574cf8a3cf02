import * as pulumi from "@pulumi/pulumi";
import { digest } from "../common/digest";
import { isControlPlane, libvirtName, type Node } from "../common/node";
import { located } from "../common/packs/format";
import { isOverSsh, type Tunnel, tunnelFor } from "../common/remote";
import { type Inputs, ofType, tokenOf } from "../common/resources";
import { guestImageStamp } from "../common/stamps";
import { hostEntries } from "./config/hosts";
import { hypervisorsOf, libvirtUriOf } from "./config/plan";
import type { Blueprint } from "./distributions/distribution";
import { requirementsOf } from "./distributions/requirements";
import { Machine, type MachineArgs } from "./machine";
import { checkPack, fromPack } from "./packs/start";
import { preparedImageResource } from "./prepared-image";
import type { Recorded } from "./recorded";
import { type Credentials, credentials, LabResource, proxyInput } from "./resources";

interface Hypervisor extends Pick<MachineArgs, "storage" | "via"> {
  /** The start of its resources' names. */
  prefix: string;
  claim: pulumi.Resource;
}

function baseImageOf({ plan, distribution }: Blueprint): Pick<Inputs["BaseImage"], "source" | "stamp"> {
  if (plan.pack) return { source: { kind: "packed", name: "packed image", disk: located(plan.pack, plan.pack.base) } };
  const source = distribution.image.base(plan);
  return { source, stamp: guestImageStamp(source) };
}

/** All that lives in libvirt: the network, a pool and a base image on each hypervisor, and the machines. */
export class Infrastructure extends pulumi.ComponentResource {
  /** What the lab's network and pool are called, and what its VMs' names start with. */
  readonly libvirtName: string;
  readonly tunnel?: Tunnel;
  readonly keys: Credentials;
  /** In the plan's order. */
  readonly machines: Machine[];

  constructor(name: string, args: Blueprint & { recorded: Recorded }, opts?: pulumi.ComponentResourceOptions) {
    super("okd-lab:index:Infrastructure", name, {}, opts);
    const { plan, distribution } = args;
    const endpoints = distribution.access.endpoints(plan);
    this.libvirtName = libvirtName(pulumi.getProject(), pulumi.getStack(), name);
    const after = (...dependsOn: pulumi.Resource[]): pulumi.CustomResourceOptions => ({ parent: this, dependsOn });

    const keys = credentials(`${name}-credentials`, after());
    const requirements = requirementsOf(args, this.libvirtName);
    const proxy = proxyInput(plan);
    const preflight = new LabResource(
      "Preflight",
      `${name}-preflight`,
      { ...requirements, proxy },
      after(...checkPack(name, args, after())),
    );
    const pools: pulumi.Resource[] = [];
    const hypervisors = hypervisorsOf(plan, process.env).map((uri): Hypervisor => {
      const prefix = uri === requirements.uri ? name : `${name}-on-${digest(uri, 6)}`;
      const marked = { uri, owner: keys.id };
      const claimed = pools.length ? { ...marked, pool: this.libvirtName } : marked;
      const claim = new LabResource("Claim", `${prefix}-claim`, claimed, after(preflight, ...pools));
      const folder = { ...marked, pool: this.libvirtName, path: requirements.storagePath };
      const pool = new LabResource("Pool", `${prefix}-pool`, folder, after(preflight, claim));
      pools.push(pool);
      return { prefix, claim, storage: { ...marked, pool: pool.id }, via: isOverSsh(uri) ? uri : undefined };
    });
    const [first] = hypervisors as [Hypervisor];
    const network = new LabResource(
      "Network",
      `${name}-network`,
      {
        uri: requirements.uri,
        owner: keys.id,
        ...requirements.network,
        routed: plan.network.mode === "route" || undefined,
        outside: plan.network.bridge && `${plan.network.gateway} and ${plan.network.dns}`,
        routeDomain: endpoints.routeDomain,
        routerAddress: endpoints.router.address,
        hosts: hostEntries(plan, endpoints),
      },
      after(preflight, first.claim),
    ).id;

    const recipe = requirements.preparedImage;
    const builder = { ...args, ...first, network, libvirtName: this.libvirtName };
    const prepared = recipe ? [preparedImageResource(name, { ...builder, recipe }, after())] : [];
    const image = { ...baseImageOf(args), preparedImage: recipe && digest(recipe), proxy };
    const places = hypervisors.map(({ prefix, claim, storage, via }) => {
      const options = { ...after(preflight, claim, ...prepared), aliases: [{ type: tokenOf("Volume") }] };
      const baseImage = new LabResource("BaseImage", `${prefix}-image`, { ...storage, ...image }, options).id;
      return { storage, via, baseImage };
    });

    // As in `lab stop` and `lab start`, workers stop first and start last, so that their pods always have the API and
    // the master's NFS export. Only VMs that exist wait for each other, so that new ones boot side by side.
    const vmNameOf = (node: Node): string => `${this.libvirtName}-${node.name}`;
    const builtInOtherGroup = async (waiting: Node): Promise<Machine[]> => {
      const built = ofType("Domain", (await args.recorded) ?? []).map(({ inputs }) => inputs.name);
      if (!built.includes(vmNameOf(waiting))) return [];
      return this.machines.filter(
        ({ node }) => built.includes(vmNameOf(node)) && isControlPlane(node.role) !== isControlPlane(waiting.role),
      );
    };
    this.machines = plan.nodes.map((node) => {
      const uri = libvirtUriOf(plan, process.env, node);
      const place = places.find(({ storage }) => storage.uri === uri) as (typeof places)[number];
      const none = Promise.resolve([]);
      const order = isControlPlane(node.role)
        ? { stopsAfter: builtInOtherGroup(node), startsAfter: none }
        : { stopsAfter: none, startsAfter: builtInOtherGroup(node) };
      const machine = { ...args, ...place, ...order, network, keys, preflight, node, vmName: vmNameOf(node) };
      const packed = fromPack(name, plan, node, args.recorded);
      return new Machine(`${name}-${node.name}`, { ...machine, fromPack: packed }, { parent: this });
    });
    this.tunnel = tunnelFor(requirements.uri, this.libvirtName);
    this.keys = keys;
    this.registerOutputs();
  }
}
