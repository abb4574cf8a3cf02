import { definePool, openPool, ownsPool, removePool } from "../../host/libvirt/storage";
import type { Handler } from "../handler";
import type { Inputs } from "../types";

export const pool: Handler<Inputs["Pool"]> = {
  replacedBy: ["owner"],
  updatedBy: [],
  fixed: { uri: "libvirtUri", pool: "The pool", path: "storagePath" },
  deleteBeforeReplace: true,

  async create(inputs, context) {
    await definePool(inputs, inputs.path);
    context.exists(inputs.pool);
    await openPool(inputs);
    return { id: inputs.pool };
  },

  read: async (_id, state) => ((await ownsPool(state)) ? {} : undefined),
  delete: (_id, state) => removePool(state),
};
