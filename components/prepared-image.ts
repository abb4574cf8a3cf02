import type * as pulumi from "@pulumi/pulumi";
import type { PreparedImageRecipe } from "../common/artefact";
import { networkConfig } from "../common/cloud-init";
import { masterOf } from "./config/plan";
import { hasPassword } from "./config/proxy";
import type { Blueprint } from "./distributions/distribution";
import { builderScripts } from "./distributions/inspection";
import type { MachineArgs } from "./machine";
import { LabResource, proxyInput, secretIf } from "./resources";

interface PreparedImageArgs extends Blueprint, Pick<MachineArgs, "storage" | "via" | "network"> {
  recipe: PreparedImageRecipe;
  libvirtName: string;
}

/** The step that makes sure of the prepared image. Its machine borrows the first master's place, before that exists. */
export function preparedImageResource(
  name: string,
  args: PreparedImageArgs,
  opts: pulumi.CustomResourceOptions,
): pulumi.Resource {
  const { plan, distribution, storage, via, network, libvirtName } = args;
  const node = masterOf(plan);
  const inputs = {
    ...storage,
    recipe: args.recipe,
    scripts: secretIf(hasPassword(plan.proxy), builderScripts(args, libvirtName)),
    node,
    master: `${libvirtName}-${node.name}`,
    user: distribution.guest.user,
    networkConfig: networkConfig(node, plan.network),
    via,
    network,
    bridge: plan.network.bridge,
    proxy: proxyInput(plan),
  };
  const aliases = [{ type: "okd-lab:index:Layer", name: `${name}-layer` }];
  return new LabResource("PreparedImage", `${name}-prepared-image`, inputs, { ...opts, aliases });
}
