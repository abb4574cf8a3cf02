import * as pulumi from "@pulumi/pulumi";
import { hideSecrets } from "../common/redact";
import type { ClusterAdmin } from "./cluster-admin";
import type { Blueprint } from "./distributions/distribution";
import { summary } from "./distributions/summary";
import type { Installer } from "./installer";
import { type Machine, powerOf } from "./machine";
import { LabResource } from "./resources";

export interface HealthArgs extends Blueprint {
  machines: Machine[];
  installer: Installer;
  admin: ClusterAdmin;
}

/** Adds the lab's last step, and prints the summary when that has passed. */
export function checkHealth(name: string, args: HealthArgs, opts: pulumi.CustomResourceOptions): void {
  const { plan, distribution, machines, installer, admin } = args;
  const { namespaces, approve } = distribution.cluster.upkeep;
  const members = machines
    .filter(({ node }) => node.role !== "lb")
    .map(({ node, connection }) => ({ node: node.name, fqdn: node.fqdn, connection }));
  const inputs = {
    install: installer.install.id,
    power: powerOf(machines),
    api: installer.api,
    admin: admin.api,
    members: pulumi.output(members),
    namespaces,
    approve: approve?.(members.map(({ fqdn }) => fqdn)),
    services: distribution.cluster.coreServices?.(plan),
  };
  const health = new LabResource("Health", `${name}-health`, inputs, opts);
  // The program prints it, since a provider is not called for a step that has nothing to do.
  if (!pulumi.runtime.isDryRun()) {
    health.id.apply(() => pulumi.log.info(hideSecrets(summary(args, pulumi.getStack())), health));
  }
}
