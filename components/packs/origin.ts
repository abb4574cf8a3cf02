/** What a Lab records of itself, so that it can be packed whatever has become of its stack file or program. */
import * as pulumi from "@pulumi/pulumi";
import type { LabOrigin } from "../../common/lab-record";
import { installFilesOf } from "../config/install-files";
import type { Blueprint } from "../distributions/distribution";
import { nodeProxyOf } from "../node-proxy";
import type { Recorded } from "../recorded";

async function earlierOrigin(name: string, recorded: Recorded): Promise<LabOrigin | undefined> {
  const lab = (await recorded)?.find((each) => each.type === "okd-lab:index:Lab" && each.name === name);
  return (lab?.inputs as { origin?: LabOrigin } | undefined)?.origin;
}

/**
 * The secret from which Templates' generated parameters follow. A copy keeps its pack's, since its data has those
 * passwords, and does so too when `startFrom` has been removed.
 */
export function seedOf(
  name: string,
  { plan }: Blueprint,
  recorded: Recorded,
  own: pulumi.Output<string>,
): pulumi.Output<string> {
  const kept = earlierOrigin(name, recorded).then((origin) => origin?.seed ?? plan.pack?.seed);
  return pulumi.secret(pulumi.output(kept).apply((seed) => seed ?? own)) as pulumi.Output<string>;
}

interface OriginArgs extends Blueprint {
  seed: pulumi.Output<string>;
  /** The steps after which the lab is as its config says. If one fails, the earlier record stays. */
  lastSteps: pulumi.CustomResource[];
}

export function originOf(
  lab: pulumi.Resource,
  { plan, settings, seed, lastSteps }: OriginArgs,
): pulumi.Output<unknown> {
  const files = [...installFilesOf(plan).files].map(([name, content]) => [name, content.toString("base64")] as const);
  const known = { settings, files: Object.fromEntries(files), expires: plan.pack?.expires };
  const origin = pulumi
    .all([seed, nodeProxyOf(lab, plan), pulumi.all(lastSteps.map(({ id }) => id))])
    .apply(([secret, proxy]): LabOrigin => ({ ...known, seed: secret, proxyUrl: proxy.url }));
  return pulumi.secret(origin);
}
