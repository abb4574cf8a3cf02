/**
 * The host names that inventory variables give to an OKD cluster. They are often those of a real site, so the lab
 * answers for them itself, and keeps them away from any proxy.
 */
import type { Node } from "../../common/node";
import type { Plan } from "./plan";
import { domain } from "./values";

export const API_NAMES = [
  "openshift_master_cluster_hostname",
  "openshift_master_cluster_public_hostname",
  "openshift_public_hostname",
];

export const ROUTE_NAMES = [
  "openshift_console_hostname",
  "openshift_hosted_registry_routehost",
  "openshift_metrics_hawkular_hostname",
  ...["kibana", "kibana_ops", "es", "es_ops"].map((part) => `openshift_logging_${part}_hostname`),
];

export interface ClusterName {
  name: string;
  leadsTo: "api" | "router" | Node;
}

/** A value as a DNS name in its usual form, if it is one. */
export function dnsName(value: unknown): string | undefined {
  return typeof value === "string" ? domain.safeParse(value).data : undefined;
}

/** A service such as nip.io answers with the address that is in the name, wherever it is asked. */
export function spellsAddress(name: string, { address }: Node): boolean {
  return `.${name.replaceAll("-", ".")}.`.includes(`.${address}.`);
}

function routeDomain(plan: Plan): string {
  return dnsName(plan.install.variables.openshift_master_default_subdomain) ?? `apps.${plan.domain}`;
}

/** The names that are neither a node's own nor a route under the wildcard. A name may be listed twice. */
export function clusterNames(plan: Plan): ClusterName[] {
  if (plan.distribution !== "okd") return [];
  const { variables } = plan.install;
  const named = (value: unknown, leadsTo: ClusterName["leadsTo"]): ClusterName[] => {
    const name = dnsName(value);
    return name && !plan.nodes.some(({ fqdn }) => fqdn === name) ? [{ name, leadsTo }] : [];
  };
  const routes = ROUTE_NAMES.flatMap((variable) => named(variables[variable], "router"));
  return [
    ...API_NAMES.flatMap((variable) => named(variables[variable], "api")),
    ...routes.filter(({ name }) => !name.endsWith(`.${routeDomain(plan)}`)),
    ...plan.nodes.flatMap((node) => named(plan.nodeVariables[node.name]?.openshift_public_hostname, node)),
  ];
}

/** Whether the world's DNS may lead this name to some other site. */
export function isForeign(name: string, plan: Plan): boolean {
  return !`.${name}`.endsWith(`.${plan.domain}`) && !plan.nodes.some((node) => spellsAddress(name, node));
}

/** The cluster's names and its routes' wildcard, as entries of NO_PROXY, where the lab's domain does not cover them. */
export function foreignNames(plan: Plan): string[] {
  if (plan.distribution !== "okd") return [];
  const names = [...clusterNames(plan).map(({ name }) => name), `.${routeDomain(plan)}`];
  return [...new Set(names)].filter((name) => isForeign(name, plan));
}
