import { removeLab } from "../../host/libvirt/labs";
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
  delete: (_id, site) => removeLab(site),
};
