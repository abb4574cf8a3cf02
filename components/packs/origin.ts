/** What a Lab records of itself, so that it can be packed whatever has become of its stack file or program. */
import * as pulumi from "@pulumi/pulumi";
import type { LabOrigin } from "../../common/lab-record";
import { addonsOf } from "../addons";
import { installFilesOf } from "../config/install-files";
import type { Blueprint } from "../distributions/distribution";
import { manifestsOf } from "../manifests/planned";
import { nodeProxyOf } from "../node-proxy";
import { fingerprints } from "./objects";

interface OriginArgs {
  seed: pulumi.Output<string>;
  /** The steps after which the lab is as its config says. If one fails, the earlier record stays. */
  lastSteps: pulumi.CustomResource[];
}

export function originOf(
  lab: pulumi.Resource,
  blueprint: Blueprint,
  { seed, lastSteps }: OriginArgs,
): pulumi.Output<unknown> {
  const { plan, settings } = blueprint;
  const files = [...installFilesOf(plan).files].map(([name, content]) => [name, content.toString("base64")] as const);
  const ofAddons = addonsOf(blueprint).flatMap(({ objects }) => objects.flat());
  const ofManifests = manifestsOf(blueprint).manifests.map(({ object }) => object);
  const objects = { ...plan.pack?.objects, ...fingerprints([...ofAddons, ...ofManifests]) };
  const known = { settings, objects, files: Object.fromEntries(files), expires: plan.pack?.expires };
  const origin = pulumi
    .all([seed, nodeProxyOf(lab, plan), pulumi.all(lastSteps.map(({ id }) => id))])
    .apply(([secret, proxy]): LabOrigin => ({ ...known, seed: secret, proxyUrl: proxy.url }));
  return pulumi.secret(origin);
}
