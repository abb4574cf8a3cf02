import * as pulumi from "@pulumi/pulumi";
import { digest } from "../common/digest";
import type { Blueprint } from "./distributions/distribution";
import { idleVariables } from "./distributions/idle-variables";
import { summary } from "./distributions/summary";
import type { Installer } from "./installer";
import type { Machine } from "./machine";
import { LabResource, secretIf } from "./resources";

export interface CoreServicesArgs extends Blueprint {
  machines: Machine[];
  installer: Installer;
  /** Whether the user's inventory variables are a Pulumi secret. */
  secretVariables: boolean;
}

/** Where the distribution has a router, a registry and consoles, adds the step that waits until they answer. */
export function proveCoreServices(name: string, args: CoreServicesArgs, opts: pulumi.CustomResourceOptions): void {
  const { plan, distribution, installer } = args;
  const services = distribution.cluster.coreServices?.(plan);
  if (!services) return;
  const hosts = args.machines.filter(({ node }) => node.role !== "worker");
  const machines = pulumi
    .output(hosts.map(({ volume, node }) => [volume, node.cpus, node.memoryMiB, node.diskGiB]))
    .apply((known) => digest(known));
  const inputs = {
    install: installer.install.id,
    api: installer.api,
    services,
    machines,
    variables: secretIf(args.secretVariables, distribution.installer.variables(plan)),
    idleVariables: idleVariables(plan),
    summary: summary(args, pulumi.getStack()),
  };
  new LabResource("CoreServices", `${name}-core-services`, inputs, opts);
}
