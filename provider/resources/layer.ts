import { findLayer, obtainBase, storeLayer } from "../../host/artefacts/layer";
import { findDomain } from "../../host/libvirt/domain";
import { withProxy } from "../../host/proxy";
import { cancellation } from "../../host/wait";
import { digest } from "../../plan/digest";
import { LabError } from "../../plan/errors";
import { redact } from "../../plan/redact";
import { bake, clearBuilder } from "../bake";
import type { Handler } from "../handler";
import type { Inputs } from "../types";

/** Puts a prepared image into the cache. It counts for a new lab only, and so never touches a disk that exists. */
export const layer: Handler<Inputs["Layer"]> = {
  replacedBy: [],
  updatedBy: [],

  create: (inputs, context) =>
    withProxy(inputs.proxy, async () => {
      const { recipe, master } = inputs;
      const id = digest(recipe);
      await clearBuilder(inputs);
      if (await findDomain(inputs, master)) return { id };
      const base = await obtainBase(recipe.source, context.progress, context.warn);
      if (await findLayer(id, base, context.warn)) return { id };
      await storeLayer(id, base, (file) => bake(inputs, base, file, context)).catch((error: unknown) => {
        if (!(error instanceof LabError) || cancellation.signal.aborted) throw error;
        context.warn(`No image could be prepared, so each node does that work itself. ${redact(error.message)}`);
      });
      return { id };
    }),
};
