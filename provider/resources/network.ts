import type { Inputs } from "../../common/resources";
import { type Handler, needsRebuild } from "../handler";
import { presentHosts, requireJoinable, setHosts } from "../libvirt/entries";
import { defineNetwork, dumpNetwork, isRouted, ownsNetwork, removeNetwork, startNetwork } from "../libvirt/network";

/** The lab's own network, or only its entries on one that exists. */
export const network: Handler<Inputs["Network"]> = {
  replacedBy: ["owner"],
  updatedBy: ["hosts", "routed"],
  fixed: {
    uri: "libvirtUri",
    name: "The network",
    cidr: "network.cidr",
    domain: "domain",
    bridge: "network.bridge",
    outside: "network.gateway and network.dns",
  },
  // The wildcard is in every node's config too. With a new domain or range, that has been said already.
  refusals: (olds, news) => [
    ...(olds.domain === news.domain && olds.routeDomain !== news.routeDomain
      ? [needsRebuild("The routes' domain", olds.routeDomain, news.routeDomain)]
      : []),
    ...(olds.cidr === news.cidr && olds.routerAddress !== news.routerAddress
      ? [needsRebuild("The address of the node that serves routes", olds.routerAddress, news.routerAddress)]
      : []),
  ],
  deleteBeforeReplace: true,

  async create(inputs, context) {
    const { name, cidr, existing, hosts, bridge } = inputs;
    if (bridge) return { id: name };
    await (existing ? requireJoinable(inputs, name, cidr, hosts) : defineNetwork(inputs));
    context.exists(name);
    await setHosts(inputs, name, hosts);
    await startNetwork(inputs, name);
    return { id: name };
  },

  async read(name, state) {
    if (state.bridge) return {};
    const xml = await dumpNetwork(state.uri, name);
    if (xml === undefined || !(state.existing || (await ownsNetwork(state, name)))) return undefined;
    return {
      hosts: presentHosts(xml, state.owner, state.hosts),
      routed: (!state.existing && isRouted(xml)) || undefined,
    };
  },

  delete: (name, state) => (state.existing ? setHosts(state, name, []) : removeNetwork(state, name)),
};
