import { randomInt } from "node:crypto";
import type { Image } from "../../common/artefact";
import { fullImageName } from "../../common/images";
import type { Connection } from "../../common/node";
import type { Inputs } from "../../common/resources";
import { withVariables } from "../../common/shell";
import { obtainImages } from "../cache/images";
import { servedDigest, withRegistry } from "../cache/registry";
import { atCreationOnly, type Handler } from "../handler";
import { withProxy } from "../host/proxy";
import type { Progress } from "../host/wait";
import { runScript } from "../ssh";
import { undoOn } from "./script";

/** A node pulls them from the cache through its SSH connection, so no port is opened. */
export async function pullImages(
  connection: Connection,
  images: Image[],
  script: string,
  progress: Progress,
  warn: Progress,
): Promise<void> {
  const found = await obtainImages(images, progress, warn);
  if (!found.size) return;
  const served = new Map([...found.values()].map((manifest, index) => [`preload-${index}`, manifest]));
  // Below node ports and ephemeral ports. Random, since an interrupted run may still hold the last one.
  const guestSide = `127.0.0.1:${randomInt(20000, 30000)}`;
  const variables = {
    SOURCES: [...served.keys()].map((key) => `${guestSide}/${key}:latest`),
    NAMES: [...found.keys()],
    CONFIGS: [...found.values()].map(({ config }) => config.digest),
    MANIFESTS: [...found.values()].map(servedDigest),
  };
  // A reset of the node must lose neither the images nor the preparation before them.
  const synced = `sync\n${withVariables(variables, script)}\nsync`;
  await withRegistry(served, (port) =>
    runScript(connection, "preload the images", synced, {
      flags: ["-R", `${guestSide}:127.0.0.1:${port}`],
      onLine: progress,
    }),
  );
}

async function imagesToFetch({ connection, images, listPresent }: Inputs["Preload"]): Promise<Image[]> {
  if (!listPresent) return images;
  const present = (await runScript(connection, "list the images", listPresent)).split("\n").map(fullImageName);
  // An image with a stamp is a file on this host, which may have changed under its name.
  return images.filter(({ name, stamp }) => stamp || !present.includes(fullImageName(name)));
}

/** A node's container images. */
export const preload: Handler<Inputs["Preload"]> = {
  onChange: {
    volume: "replace",
    images: "update",
    script: "update",
    ...atCreationOnly("connection", "undo", "listPresent", "proxy"),
  },
  deleteBeforeReplace: true,

  async create(inputs, { progress, warn }) {
    const { connection, script, proxy } = inputs;
    const images = await imagesToFetch(inputs);
    if (images.length) await withProxy(proxy, () => pullImages(connection, images, script, progress, warn));
  },

  async delete(_id, { connection, undo }, context) {
    if (undo) await undoOn({ node: connection.host, connection }, "preload the images", undo, context);
  },
};
