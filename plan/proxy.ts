import { masterOf, type Plan } from "./plan";

type Environment = Record<string, string | undefined>;

function exempt(environment: Environment): string[] {
  return (environment.NO_PROXY || environment.no_proxy || "").split(/[\s,]+/).filter(Boolean);
}

/** The value of NO_PROXY that keeps lab traffic away from the user's proxy, if they have one. */
export function noProxy(plan: Plan, environment: Environment): string | undefined {
  if (!environment.HTTPS_PROXY && !environment.https_proxy) return undefined;
  return [...new Set([...exempt(environment), masterOf(plan).address, `.${plan.domain}`])].join(",");
}

/** Whether Kubernetes clients would send their calls to this lab through a proxy. */
export function apiIsProxied(plan: Plan, environment: Environment): boolean {
  const covering = ["*", masterOf(plan).address, plan.network.cidr];
  return noProxy(plan, environment) !== undefined && !exempt(environment).some((entry) => covering.includes(entry));
}
