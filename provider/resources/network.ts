import { presentHosts, requireJoinable, setHosts } from "../../host/libvirt/entries";
import { defineNetwork, dumpNetwork, ownsNetwork, removeNetwork, startNetwork } from "../../host/libvirt/network";
import { type Handler, needsRebuild } from "../handler";
import type { Inputs } from "../types";

/** The lab's own network, or only its entries on one that exists. */
export const network: Handler<Inputs["Network"]> = {
  replacedBy: ["owner"],
  updatedBy: ["hosts"],
  fixed: {
    uri: "libvirtUri",
    name: "The network",
    cidr: "network.cidr",
    domain: "domain",
  },
  // A running network's wildcard cannot change. With a new domain, that has been said already.
  refusals: (olds, news) =>
    olds.domain === news.domain && olds.routeDomain !== news.routeDomain
      ? [needsRebuild("The routes' domain", olds.routeDomain, news.routeDomain)]
      : [],
  deleteBeforeReplace: true,

  async create(inputs, context) {
    const { uri, name, cidr, existing, hosts } = inputs;
    await (existing ? requireJoinable(inputs, name, cidr, hosts) : defineNetwork(inputs));
    context.exists(name);
    await setHosts(inputs, name, hosts);
    if (!existing) await startNetwork(uri, name);
    return { id: name };
  },

  async read(name, state) {
    const xml = await dumpNetwork(state.uri, name);
    if (xml === undefined || !(state.existing || (await ownsNetwork(state, name)))) return undefined;
    return { hosts: presentHosts(xml, state.owner, state.hosts) };
  },

  delete: (name, state) => (state.existing ? setHosts(state, name, []) : removeNetwork(state, name)),
};
