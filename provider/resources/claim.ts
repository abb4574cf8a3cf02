import { removeDomain } from "../../host/libvirt/domain";
import { setHosts } from "../../host/libvirt/entries";
import { removeNetwork } from "../../host/libvirt/network";
import { removePool } from "../../host/libvirt/storage";
import { names } from "../../host/libvirt/virsh";
import type { Handler } from "../handler";
import type { Inputs } from "../types";

/**
 * All on a hypervisor that has the lab's mark. It is in the state before the first object is made, and goes after the
 * last, so its delete finds what a killed run made and never recorded.
 */
export const claim: Handler<Inputs["Claim"]> = {
  replacedBy: ["owner"],
  updatedBy: ["uri"],

  create: async ({ owner }) => ({ id: owner }),

  async delete(_id, site) {
    const { uri } = site;
    for (const domain of await names(uri, "list", "--all")) await removeDomain(site, domain);
    for (const pool of await names(uri, "pool-list", "--all")) await removePool({ ...site, pool });
    for (const network of await names(uri, "net-list", "--all")) {
      await removeNetwork(site, network);
      await setHosts(site, network, []);
    }
  },
};
