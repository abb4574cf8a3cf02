import type * as pulumi from "@pulumi/pulumi";
import type { PreparedImageRecipe } from "../common/artefact";
import { networkConfig } from "../common/cloud-init";
import { masterOf } from "./config/plan";
import { hasPassword } from "./config/proxy";
import type { Blueprint } from "./distributions/distribution";
import { builderScripts } from "./distributions/inspection";
import type { MachineArgs } from "./machine";
import { LabResource, proxyInput, secretIf } from "./resources";

interface LayerArgs extends Blueprint, Pick<MachineArgs, "storage" | "via" | "network"> {
  layer: PreparedImageRecipe;
  libvirtName: string;
}

/** The step that makes sure of the prepared image. Its machine borrows the first master's place, before that exists. */
export function preparedImageResource(
  name: string,
  args: LayerArgs,
  opts: pulumi.CustomResourceOptions,
): pulumi.Resource {
  const { plan, distribution, storage, via, network, libvirtName } = args;
  const node = masterOf(plan);
  const inputs = {
    ...storage,
    recipe: args.layer,
    scripts: secretIf(hasPassword(plan.proxy), builderScripts(args, libvirtName)),
    node,
    master: `${libvirtName}-${node.name}`,
    user: distribution.guest.user,
    networkConfig: networkConfig(node, plan.network),
    ...{ via, network, bridge: plan.network.bridge, proxy: proxyInput(plan) },
  };
  return new LabResource("Layer", `${name}-layer`, inputs, opts);
}
