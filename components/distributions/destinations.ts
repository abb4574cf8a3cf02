/** The servers of a lab that a workstation needs. The tunnel of a remote lab forwards to these and to nothing else. */
import type { Node } from "../../common/node";
import { type Destination, ROUTER_PORTS } from "../../common/remote";
import { addonOutputs } from "../addons";
import { withRole } from "../config/plan";
import type { Blueprint } from "./distribution";

/** The add-ons' servers that listen on a node. An add-on's output names such a server by its address and port. */
function addonServers(lab: Blueprint): Destination[] {
  return Object.values(addonOutputs(lab)).flatMap((output) => {
    const [, host, port] = /^(?:https?:\/\/)?([\d.]+):(\d+)$/.exec(output) ?? [];
    const node = lab.plan.nodes.find(({ address }) => address === host);
    return node ? [{ address: node.address, port: Number(port), names: [node.fqdn] }] : [];
  });
}

export function labDestinations(lab: Blueprint): Destination[] {
  const { apiPort, router, routeDomain, aliases = [] } = lab.distribution.access.endpoints(lab.plan);
  const namesOf = ({ fqdn }: Node): string[] => [
    fqdn,
    ...aliases.filter(({ node }) => node.fqdn === fqdn).map(({ name }) => name),
  ];
  // The API's port also serves the web console and the login page.
  const apiNodes = withRole(lab.plan, "master", "lb");
  const api = apiNodes.map((node) => ({ address: node.address, port: apiPort, names: namesOf(node) }));
  const names = [...namesOf(router), `.${routeDomain.toLowerCase()}`];
  const routes = ROUTER_PORTS.map((port) => ({ address: router.address, port, names }));
  return [...api, ...routes, ...addonServers(lab)];
}
