import { digest } from "../../common/digest";
import { LabError } from "../../common/errors";
import { redact } from "../../common/redact";
import type { Inputs } from "../../common/resources";
import { findPreparedImage, obtainBase, storePreparedImage } from "../cache/prepared-image";
import { atCreationOnly, type Handler } from "../handler";
import { withProxy } from "../host/proxy";
import { cancellation } from "../host/wait";
import { buildPreparedImage, clearBuilder } from "../image-builder";
import { findDomain } from "../libvirt/domain";

/** Puts a prepared image into the cache. It counts for a new lab only, and so never touches a disk that exists. */
export const preparedImage: Handler<Inputs["PreparedImage"]> = {
  onChange: {
    ...atCreationOnly("uri", "owner", "pool", "recipe", "scripts", "node"),
    ...atCreationOnly("master", "user", "via", "network", "bridge", "networkConfig", "proxy"),
  },

  create: (inputs, context) =>
    withProxy(inputs.proxy, async () => {
      const { recipe, master } = inputs;
      const key = digest(recipe);
      await clearBuilder(inputs);
      if (await findDomain(inputs, master)) return context.timing?.discard();
      const base = await obtainBase(recipe.source, context.progress, context.warn);
      if (await findPreparedImage(key, base, context.warn)) return context.timing?.discard();
      await storePreparedImage(key, base, (file) => buildPreparedImage(inputs, base, file, context)).catch(
        (error: unknown) => {
          if (!(error instanceof LabError) || cancellation.signal.aborted) throw error;
          context.timing?.discard();
          context.warn(`No image could be prepared, so each node does that work itself. ${redact(error.message)}`);
        },
      );
    }),
};
