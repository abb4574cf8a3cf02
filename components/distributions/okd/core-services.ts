/** The router, the registry and the two consoles, as openshift-ansible deploys them. */
import type { CoreService, Probe } from "../../../common/core-service";
import { isMap } from "../../../common/leaves";
import type { Plan } from "../../config/plan";
import type { Endpoints } from "../distribution";
import { isTrue } from "../inventory";
import { frontOf } from "./shape";
import { isOn, variables } from "./variables";

/** With any of these, a router need not run on the node that the lab's names lead to, nor on the usual ports. */
const ROUTER_PLACEMENT = [
  "openshift_hosted_routers",
  "openshift_hosted_router_selector",
  "openshift_router_selector",
  "openshift_hosted_infra_selector",
  "openshift_hosted_router_replicas",
];

/** A variable's text, unless it is an expression that only Ansible can work out. */
function plainText(value: unknown): string | undefined {
  return typeof value === "string" && !/\{[{%]/.test(value) ? value : undefined;
}

function isZero(replicas: unknown): boolean {
  return String(replicas) === "0";
}

function routerWorkloads(given: Record<string, unknown>): CoreService["workload"][] {
  const usual = [{ name: "router", replicas: given.openshift_hosted_router_replicas }];
  const routers = given.openshift_hosted_routers ?? usual;
  if (!Array.isArray(routers)) return [];
  return routers.filter(isMap).flatMap((router) => {
    const name = plainText(router.name);
    const namespace = plainText(router.namespace ?? "default");
    if (!name || !namespace || isZero(router.replicas)) return [];
    return [{ kind: "DeploymentConfig" as const, namespace, name }];
  });
}

/** The API server hands requests for this path on to the web console. With three masters, the load balancer is asked. */
function webConsoleProbe(plan: Plan, apiPort: number): Probe | undefined {
  const path = plainText(variables(plan).openshift_master_console_path ?? "/console");
  if (path === undefined) return undefined;
  const { name, fqdn, address } = frontOf(plan);
  return { node: name, address, target: { url: `https://${fqdn}:${apiPort}${path.replace(/\/?$/, "/")}` } };
}

/** The core services that are switched on, the routers first. */
export function coreServices(plan: Plan, { router, apiPort }: Endpoints): CoreService[] {
  const given = variables(plan);
  const hasRouter = isOn(plan, "openshift_hosted_manage_router");
  const routerIsKnown = hasRouter && !ROUTER_PLACEMENT.some((name) => name in given);
  const atRouter = (request: Pick<Probe, "target" | "anyStatus">): Probe | undefined =>
    routerIsKnown ? { node: router.name, address: router.address, ...request } : undefined;

  const services: CoreService[] = (hasRouter ? routerWorkloads(given) : []).map((workload) => ({
    name: workload.name === "router" ? "router" : `router ${workload.name}`,
    workload,
    probe: atRouter({ target: { url: `http://${router.fqdn}/` }, anyStatus: true }),
  }));

  const registryName = plainText(given.openshift_hosted_registry_name ?? "docker-registry");
  const hasRegistry =
    isOn(plan, "openshift_hosted_manage_registry") && !isZero(given.openshift_hosted_registry_replicas);
  if (hasRegistry && registryName) {
    // The installer's Route leads to the usual name only, and a registry without TLS gets none.
    const hasRoute = registryName === "docker-registry" && !isTrue(given.openshift_docker_hosted_registry_insecure);
    services.push({
      name: "registry",
      workload: { kind: "DeploymentConfig", namespace: "default", name: registryName },
      probe: hasRoute ? atRouter({ target: { routePath: "/healthz" } }) : undefined,
    });
  }
  if (isOn(plan, "openshift_web_console_install")) {
    services.push({
      name: "web console",
      workload: { kind: "Deployment", namespace: "openshift-web-console", name: "webconsole" },
      probe: webConsoleProbe(plan, apiPort),
    });
  }
  if (isOn(plan, "openshift_console_install")) {
    services.push({
      name: "cluster console",
      workload: { kind: "Deployment", namespace: "openshift-console", name: "console" },
      probe: atRouter({ target: { routePath: "/health" } }),
    });
  }
  return services;
}
