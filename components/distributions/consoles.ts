/** What `lab console` needs to know of a lab: the page to open, and the servers that a browser may reach. */
import { type Destination, findDestination, ROUTER_PORTS } from "../../common/remote";
import { labDestinations } from "./destinations";
import type { Blueprint } from "./distribution";

/** The web console, or the cluster console where only that one is installed. */
export function consoleUrl({ plan, distribution }: Blueprint): string | undefined {
  const endpoints = distribution.access.endpoints(plan);
  const installed = (distribution.cluster.coreServices?.(plan) ?? []).map(({ workload }) => workload.name);
  if (installed.includes("webconsole")) return endpoints.consoleUrl;
  return installed.includes("console") ? `https://${endpoints.routes[0]}/` : undefined;
}

/** The API and the router. The add-ons' own ports are left out, since a registry there may take anyone's images. */
export function browserDestinations(lab: Blueprint): Destination[] {
  const { apiPort, routes } = lab.distribution.access.endpoints(lab.plan);
  const destinations = labDestinations(lab).filter(({ port }) => [apiPort, ...ROUTER_PORTS].includes(port));
  // A Firefox without the CA trusts single names, so the well-known routes are spelled out.
  return destinations.map((each) => {
    const served = routes.filter((route) => findDestination(destinations, route, each.port) === each);
    return { ...each, names: [...new Set([...each.names, ...served])] };
  });
}
