/** How a proxy applies to one lab: which proxy the nodes get, and which hosts are reached without it. */
import { isOverSsh } from "../../common/remote";
import { foreignNames } from "./cluster-names";
import { libvirtUriOf, masterOf, type Plan } from "./plan";
import { type Environment, exempt, onLoopback } from "./proxy";

/** The proxy's URL for the nodes. They get none if it is on this host's loopback, which they cannot reach. */
export function nodeProxy({ proxy: { url, noProxy } }: Plan): string | undefined {
  return url && !onLoopback(url) && !noProxy.includes("*") ? url : undefined;
}

function ownExemptions(plan: Plan, nodes: Plan["nodes"]): string[] {
  const { gateway, cidr } = plan.network;
  const addresses = nodes.map(({ address }) => address);
  return ["localhost", "127.0.0.1", ...addresses, gateway, cidr, `.${plan.domain}`, ...foreignNames(plan)];
}

/** The hosts that bypass the proxy. Some clients do not understand a range, so the nodes' addresses are listed too. */
export function labExemptions(plan: Plan, nodes: Plan["nodes"] = [masterOf(plan)]): string[] {
  const { noProxy: given, noProxyConfigured } = plan.proxy;
  // `lab`, or a user of plain `pulumi`, has put some of the lab's own into NO_PROXY. That must not change the order.
  const added = noProxyConfigured ? [] : ownExemptions(plan, [masterOf(plan)]);
  return [...new Set([...given.filter((entry) => !added.includes(entry)), ...ownExemptions(plan, nodes)])];
}

/** The value of NO_PROXY that keeps lab traffic away from the user's proxy, if they have one. */
export function noProxy(plan: Plan, environment: Environment): string | undefined {
  if (!environment.HTTPS_PROXY && !environment.https_proxy && !plan.proxy.url) return undefined;
  return [...new Set([...exempt(environment), ...labExemptions(plan)])].join(",");
}

/** Whether Kubernetes clients would send their calls to this lab through a proxy. */
export function apiIsProxied(plan: Plan, environment: Environment): boolean {
  const covering = ["*", masterOf(plan).address, plan.network.cidr];
  // A tunnel's address is in the kubeconfig, and wins.
  const proxied =
    Boolean(environment.HTTPS_PROXY || environment.https_proxy) && !isOverSsh(libvirtUriOf(plan, environment));
  return proxied && !exempt(environment).some((entry) => covering.includes(entry));
}
