import type { Inputs } from "../../common/resources";
import { type Handler, needsRebuild, refuse } from "../handler";
import { presentHosts, requireJoinable, setHosts } from "../libvirt/entries";
import * as libvirt from "../libvirt/network";
import { hypervisorAnswers } from "../libvirt/reachable";

/** The lab's own network, or only its entries on one that exists. */
export const network: Handler<Inputs["Network"]> = {
  onChange: {
    owner: "replace",
    hosts: "update",
    routed: "update",
    uri: refuse("libvirtUri"),
    name: refuse("The network"),
    cidr: refuse("network.cidr"),
    domain: refuse("domain"),
    bridge: refuse("network.bridge"),
    outside: refuse("network.gateway and network.dns"),
    // These two are in every node's config too. With a new domain or range, the refusal of that says enough.
    routeDomain: (from, to, olds, news) =>
      olds.domain === news.domain ? [needsRebuild("The routes' domain", from, to)] : [],
    routerAddress: (from, to, olds, news) =>
      olds.cidr === news.cidr ? [needsRebuild("The address of the node that serves routes", from, to)] : [],
    existing: "at creation only",
  },
  deleteBeforeReplace: true,

  async inspect({ uri, name, bridge }) {
    if (bridge || !(await hypervisorAnswers(uri)) || (await libvirt.networkIsActive(uri, name))) return undefined;
    return `The network ${name} is stopped or gone, so up restores it.`;
  },

  async create(inputs, context) {
    const { name, cidr, existing, hosts, bridge } = inputs;
    if (bridge) return { id: name };
    await (existing ? requireJoinable(inputs, name, cidr, hosts) : libvirt.defineNetwork(inputs));
    context.exists(name);
    await setHosts(inputs, name, hosts);
    await libvirt.startNetwork(inputs, name);
    return { id: name };
  },

  async read(name, state) {
    if (state.bridge) return {};
    const xml = await libvirt.dumpNetwork(state.uri, name);
    if (xml === undefined || !(state.existing || (await libvirt.ownsNetwork(state, name)))) return undefined;
    return {
      hosts: presentHosts(xml, state.owner, state.hosts),
      routed: (!state.existing && libvirt.isRouted(xml)) || undefined,
    };
  },

  delete: (name, state) => (state.existing ? setHosts(state, name, []) : libvirt.removeNetwork(state, name)),
};
