import { LabError } from "../../common/errors";
import type { Inputs } from "../../common/resources";
import { refuse, type Handler } from "../handler";
import { hypervisorAnswers } from "../libvirt/reachable";
import { definePool, openPool, ownsPool, removePool } from "../libvirt/storage";

/** A refresh never drops a pool from the state, since only the state knows where its disks are. */
export const pool: Handler<Inputs["Pool"]> = {
  onChange: { owner: "replace", uri: refuse("libvirtUri"), pool: refuse("The pool"), path: refuse("storagePath") },
  deleteBeforeReplace: true,

  async inspect(inputs) {
    if (!(await hypervisorAnswers(inputs.uri)) || (await ownsPool(inputs))) return undefined;
    return `The pool ${inputs.pool} is not defined, so up defines it again.`;
  },

  async create(inputs, context) {
    await definePool(inputs, inputs.path);
    context.exists(inputs.pool);
    await openPool(inputs);
    return { id: inputs.pool };
  },

  async delete(_id, state, { warn }) {
    // Only a pool that is defined can give up the lab's files.
    await definePool(state, state.path).catch((error: unknown) => {
      if (!(error instanceof LabError)) throw error;
      warn(`The lab's files in ${state.path} cannot be reached, and stay there. ${error.message}`);
    });
    await removePool(state);
  },
};
