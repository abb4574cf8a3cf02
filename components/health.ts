import * as pulumi from "@pulumi/pulumi";
import { hideSecrets } from "../common/redact";
import { AddonSteps } from "./addon";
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
  deletesFollow: Promise<boolean>;
  /** The last steps of each add-on. */
  addons: AddonSteps[];
}

type Health = pulumi.CustomResource & { postponed: pulumi.Output<unknown> };

/** Adds the lab's closing check. */
export function checkHealth(name: string, args: HealthArgs, opts: pulumi.CustomResourceOptions): Health {
  const { plan, distribution, machines, installer, admin, deletesFollow, addons } = args;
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
    deletesFollow,
    namespaces,
    approve: approve?.(members.map(({ fqdn }) => fqdn)),
    services: distribution.cluster.coreServices?.(plan),
  };
  // It follows the login, so that the user has a kubeconfig with which to look into a failure. It runs beside the
  // add-ons' proofs, whose pods may need the node certificates that it approves.
  const dependsOn = [admin.login, ...addons.flatMap(({ afterProof }) => afterProof)];
  return new LabResource("Health", `${name}-health`, inputs, { ...opts, dependsOn }, ["postponed"]) as Health;
}

/** The program prints the summary when the last steps have passed, since a provider is not called for a step that has nothing to do. */
export function printSummary(lab: Blueprint, health: Health, lastSteps: pulumi.CustomResource[]): void {
  pulumi.all([health.postponed, health.id, ...lastSteps.map(({ id }) => id)]).apply(async ([postponed]) => {
    if (postponed || pulumi.runtime.isDryRun()) return;
    await pulumi.log.info(hideSecrets(summary(lab, pulumi.getStack())), health);
  });
}
