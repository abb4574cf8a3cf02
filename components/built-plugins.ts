import * as pulumi from "@pulumi/pulumi";
import { builtPluginsRefusal } from "./distributions/built-plugins";
import type { Blueprint } from "./distributions/distribution";

/**
 * Stops an `up` that the plugins in use cannot finish, before it makes anything. A preview needs no cluster, and goes on,
 * unless it is the one by which `rebuild` learns whether it may destroy the lab.
 */
export function refuseBuiltPlugins(blueprint: Blueprint): void {
  const { OKD_LAB_BUILT_PULUMI_HOME, OKD_LAB_REBUILD, PULUMI_HOME } = process.env;
  const isPlainPreview = pulumi.runtime.isDryRun() && !OKD_LAB_REBUILD;
  if (isPlainPreview || !PULUMI_HOME || PULUMI_HOME !== OKD_LAB_BUILT_PULUMI_HOME) return;
  const refusal = builtPluginsRefusal(blueprint);
  if (refusal) throw new pulumi.RunError(refusal);
}
