import { LabError } from "../../common/errors";
import { forgetPacks, keepPack, keptPacks } from "../../common/packs/kept";
import { readPack } from "../../common/packs/source";
import type { Inputs } from "../../common/resources";
import { atCreationOnly, type Handler } from "../handler";
import { withProxy } from "../host/proxy";
import { checkWholePack } from "../packs/check";
import { REBUILD_VARIABLE } from "./preflight";

function requireNone(obstacles: string[]): void {
  if (!obstacles.length) return;
  throw new LabError(["The lab cannot start from its pack:", ...obstacles.map((each) => `  - ${each}`)].join("\n"));
}

/** A pack that has been checked from end to end. Its description is kept, so that the file is not needed again. */
export const pack: Handler<Inputs["Pack"]> = {
  onChange: { source: "update", pack: "update", isBlocked: "update", ...atCreationOnly("stack", "obstacles", "proxy") },

  async inspect({ stack, source }) {
    if (keptPacks(stack).some((kept) => kept.source === source)) return undefined;
    return "This host has not kept the pack's description, so up keeps it.";
  },

  async checkNew({ source, proxy, obstacles, isBlocked }) {
    const isRebuilt = process.env[REBUILD_VARIABLE] === "lab";
    if (isBlocked || isRebuilt) requireNone(obstacles);
    // The old lab still stands, and the new one will come from whichever pack is there by now.
    if (isRebuilt) await withProxy(proxy, () => checkWholePack(source, readPack(source, proxy).id, () => undefined));
  },

  async create({ source, pack: id, stack, proxy }, { progress }) {
    // An earlier lab whose state was lost may have left a description, which a failure here must not leave in force.
    forgetPacks(stack);
    keepPack(stack, await withProxy(proxy, () => checkWholePack(source, id, progress)));
  },

  async update(_id, olds, { source, pack: id, stack, proxy, obstacles, isBlocked }, { progress }) {
    if (isBlocked) requireNone(obstacles);
    // A built lab refuses another pack. One that has no disk yet is about to use it.
    const read =
      olds.pack === id ? readPack(source, proxy) : await withProxy(proxy, () => checkWholePack(source, id, progress));
    keepPack(stack, read);
  },

  delete: async (_id, { stack }) => forgetPacks(stack),
};
