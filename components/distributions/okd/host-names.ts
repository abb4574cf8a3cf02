/** Where each of the cluster's own host names leads, and the names that cannot lead there. */
import { labCommand } from "../../../common/command";
import type { Problem } from "../../../common/errors";
import type { Node } from "../../../common/node";
import { API_NAMES, type ClusterName, clusterNames, dnsName, isForeign } from "../../config/cluster-names";
import type { Alias } from "../../config/hosts";
import { masterOf, type Plan, withRole } from "../../config/plan";
import type { Endpoints } from "../distribution";
import { variableProblem } from "../inventory";
import { frontOf, routerOf } from "./shape";
import { isOn, variables } from "./variables";

const PUBLIC_NAME = "openshift_public_hostname";

function nodeOf(plan: Plan, { leadsTo }: ClusterName): Node {
  if (leadsTo === "api") return frontOf(plan);
  return leadsTo === "router" ? routerOf(plan) : leadsTo;
}

/** Each name once. The API's come first, and so win over a node's public name. */
function aliases(plan: Plan): Alias[] {
  const all = clusterNames(plan).map((each) => ({ name: each.name, node: nodeOf(plan, each) }));
  return all.filter(({ name }, index) => all.findIndex((other) => other.name === name) === index);
}

/** The name that the console and the login page go by. */
function publicName(plan: Plan): string {
  const all = { ...variables(plan), ...plan.nodeVariables[masterOf(plan).name] };
  return String(all.openshift_master_cluster_public_hostname ?? all[PUBLIC_NAME] ?? frontOf(plan).fqdn);
}

export function endpoints(plan: Plan): Endpoints {
  const { openshift_master_api_port: port = 8443, openshift_master_default_subdomain: subdomain } = variables(plan);
  const monitoring = isOn(plan, "openshift_cluster_monitoring_operator_install")
    ? ["grafana", "prometheus-k8s", "alertmanager-main"].map((name) => `${name}-openshift-monitoring`)
    : [];
  return {
    apiPort: Number(port),
    consoleUrl: `https://${publicName(plan)}:${port}/console`,
    router: routerOf(plan),
    registryUrl: `https://docker-registry-default.${subdomain}`,
    routeDomain: String(subdomain),
    routes: ["console", "docker-registry-default", ...monitoring].map((name) => `${name}.${subdomain}`),
    aliases: aliases(plan),
  };
}

/** The settings of each node's dnsmasq, which the pods ask too. It takes the names' addresses from the hosts file. */
export function dnsmasqSettings(plan: Plan): string {
  const foreign = aliases(plan).filter(({ name }) => isForeign(name, plan));
  return [
    // The domain may be someone else's, and pods try every name under it first.
    `local=/${plan.domain}/`,
    `address=/${endpoints(plan).routeDomain}/${routerOf(plan).address}`,
    // Otherwise a question for the name's IPv6 address would be passed on, and answered with the real site's.
    ...foreign.map(({ name }) => `local=/${name}/`),
  ].join("\n");
}

/** Why this value cannot be a name of this node. */
function nameProblem(plan: Plan, value: unknown, node: Node): string | undefined {
  if (value === node.address) return undefined;
  const name = dnsName(value);
  if (!name) return `must be a DNS name, which the lab then leads to ${node.name}. Give one, or remove it.`;
  const { router, routes } = endpoints(plan);
  const owner = routes.includes(name) ? router : plan.nodes.find(({ fqdn }) => fqdn === name);
  if (!owner || owner.name === node.name) return undefined;
  return `is a name of ${owner.name} already, and would have to lead to ${node.name}. Choose another, or remove it.`;
}

/** With `node`, the plan's variables are those of that node. */
export function hostNameProblems(plan: Plan, node?: Node): Problem[] {
  const given = plan.install.variables;
  return API_NAMES.filter((name) => name in given).flatMap((name) => {
    const message = nameProblem(plan, given[name], node && name === PUBLIC_NAME ? node : frontOf(plan));
    return message ? [variableProblem(name, message)] : [];
  });
}

/** Only the lab's own DNS knows better, so the console's address is a way to mistake the real site for the lab. */
export function hostNameWarnings(plan: Plan): Problem[] {
  const name = withRole(plan, "master").length ? dnsName(publicName(plan)) : undefined;
  if (!name || !isForeign(name, plan)) return [];
  const message =
    `gives the console the name ${name}, which on your workstation may lead to a real site. ` +
    `Open the lab's console with: ${labCommand("console")}`;
  return [{ key: "install.variables", message }];
}
