import { LabError } from "../../common/errors";
import type { Inputs } from "../../common/resources";
import type { Handler } from "../handler";
import { definePool, openPool, ownsPool, removePool } from "../libvirt/storage";

/** `notDefined` is set by a refresh. The pool stays in the state all the same, as only it knows where the disks are. */
type Pool = Inputs["Pool"] & { notDefined?: true };

export const pool: Handler<Pool> = {
  replacedBy: ["owner"],
  updatedBy: ["notDefined"],
  fixed: { uri: "libvirtUri", pool: "The pool", path: "storagePath" },
  deleteBeforeReplace: true,

  async create(inputs, context) {
    await definePool(inputs, inputs.path);
    context.exists(inputs.pool);
    await openPool(inputs);
    return { id: inputs.pool };
  },

  read: async (_id, state) => ({ notDefined: (await ownsPool(state)) ? undefined : true }),

  async delete(_id, state, { warn }) {
    // Only a pool that is defined can give up the lab's files.
    await definePool(state, state.path).catch((error: unknown) => {
      if (!(error instanceof LabError)) throw error;
      warn(`The lab's files in ${state.path} cannot be reached, and stay there. ${error.message}`);
    });
    await removePool(state);
  },
};
