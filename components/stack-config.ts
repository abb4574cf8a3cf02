import * as pulumi from "@pulumi/pulumi";
import { blueprint } from "../distributions";
import { LabError } from "../plan/errors";
import { masterOf } from "../plan/plan";
import { apiIsProxied } from "../plan/proxy";
import { NAMESPACE } from "../plan/schema";
import { ownConfig } from "../plan/stack-file";
import type { LabArgs } from "./lab";

/** The lab that the current stack's config describes. */
export function stackConfig(): LabArgs {
  try {
    const read = blueprint(ownConfig(pulumi.runtime.allConfig()), `Pulumi.${pulumi.getStack()}.yaml`);
    for (const warning of read.warnings) void pulumi.log.warn(warning);
    if (apiIsProxied(read.plan, process.env)) {
      throw new LabError(
        "HTTPS_PROXY would take the calls to the lab's API, and the last step would fail. " +
          `Add ${masterOf(read.plan).address} to NO_PROXY, or use scripts/lab, which does.`,
      );
    }
    const secretKeys = JSON.parse(process.env.PULUMI_CONFIG_SECRET_KEYS ?? "[]") as string[];
    return { ...read, secretVariables: secretKeys.includes(`${NAMESPACE}:install`) };
  } catch (error) {
    // Pulumi shows this kind without a stack trace.
    throw error instanceof LabError ? new pulumi.RunError(error.message) : error;
  }
}
