import { LabError } from "../../common/errors";
import type { Inputs } from "../../common/resources";
import type { Handler } from "../handler";
import { removeLab } from "../libvirt/labs";
import { ownsPool } from "../libvirt/storage";

/**
 * Stands for everything on a hypervisor that has the lab's mark. It is in the state before the first object is made,
 * and goes after the last, so its delete finds what a killed run made and never recorded.
 */
export const claim: Handler<Inputs["Claim"]> = {
  onChange: {
    owner: "replace",
    uri: "update",
    pool: "at creation only",
  },

  async create({ uri, owner, pool }) {
    // The delete of a second claim on one hypervisor would take the first one's machines with it.
    if (pool && (await ownsPool({ uri, owner, pool }))) {
      throw new LabError(
        `${uri} is a hypervisor that this lab already has under another libvirtUri. Spell both alike.`,
      );
    }
    return { id: owner };
  },
  delete: (_id, hypervisor, context) => removeLab(hypervisor, context.warn),
};
