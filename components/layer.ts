import type * as pulumi from "@pulumi/pulumi";
import type { Blueprint } from "../distributions";
import { builderScripts } from "../distributions/inspection";
import type { LayerRecipe } from "../plan/artefact";
import { networkConfig } from "../plan/cloud-init";
import { masterOf } from "../plan/plan";
import { hasPassword } from "../plan/proxy";
import type { MachineArgs } from "./machine";
import { LabResource, proxyInput, secretIf } from "./resources";

interface LayerArgs extends Blueprint, Pick<MachineArgs, "storage" | "via" | "network"> {
  layer: LayerRecipe;
  libvirtName: string;
}

/** The step that makes sure of the prepared image. Its machine borrows the first master's place, before that exists. */
export function layerResource(name: string, args: LayerArgs, opts: pulumi.CustomResourceOptions): pulumi.Resource {
  const { plan, distribution, storage, via, network, libvirtName } = args;
  const node = masterOf(plan);
  const inputs = {
    ...storage,
    recipe: args.layer,
    scripts: secretIf(hasPassword(plan.proxy), builderScripts(args, libvirtName)),
    node,
    master: `${libvirtName}-${node.name}`,
    user: distribution.user,
    networkConfig: networkConfig(node, plan.network),
    ...{ via, network, bridge: plan.network.bridge, proxy: proxyInput(plan) },
  };
  return new LabResource("Layer", `${name}-layer`, inputs, opts);
}
