import { digest } from "../../common/digest";
import { LabError } from "../../common/errors";
import { redact } from "../../common/redact";
import type { Inputs } from "../../common/resources";
import { findPreparedImage, obtainBase, storePreparedImage } from "../cache/prepared-image";
import type { Handler } from "../handler";
import { withProxy } from "../host/proxy";
import { cancellation } from "../host/wait";
import { buildPreparedImage, clearBuilder } from "../image-builder";
import { findDomain } from "../libvirt/domain";

/** Puts a prepared image into the cache. It counts for a new lab only, and so never touches a disk that exists. */
export const preparedImage: Handler<Inputs["PreparedImage"]> = {
  onChange: {
    uri: "at creation only",
    owner: "at creation only",
    pool: "at creation only",
    recipe: "at creation only",
    scripts: "at creation only",
    node: "at creation only",
    master: "at creation only",
    user: "at creation only",
    via: "at creation only",
    network: "at creation only",
    bridge: "at creation only",
    networkConfig: "at creation only",
    proxy: "at creation only",
  },

  create: (inputs, context) =>
    withProxy(inputs.proxy, async () => {
      const { recipe, master } = inputs;
      const id = digest(recipe);
      await clearBuilder(inputs);
      if (await findDomain(inputs, master)) return { id };
      const base = await obtainBase(recipe.source, context.progress, context.warn);
      if (await findPreparedImage(id, base, context.warn)) return { id };
      await storePreparedImage(id, base, (file) => buildPreparedImage(inputs, base, file, context)).catch(
        (error: unknown) => {
          if (!(error instanceof LabError) || cancellation.signal.aborted) throw error;
          context.warn(`No image could be prepared, so each node does that work itself. ${redact(error.message)}`);
        },
      );
      return { id };
    }),
};
