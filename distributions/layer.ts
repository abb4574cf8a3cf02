/** The prepared image of a lab: what every node of every such lab would otherwise do for itself. */
import type { Folder, LayerRecipe } from "../plan/artefact";
import { masterOf } from "../plan/plan";
import { withVariables } from "../plan/shell";
import type { Blueprint } from ".";
import { INSTALLER_FOLDER, type Upload } from "./distribution";
import { guestImageStamp, readText, stampedImage, stampOf } from "./files";
import { preloadScript } from "./scripts";

export function stamped({ content, part, path }: Upload): Folder {
  return { content, part, path, stamp: content.kind === "local" ? stampOf(content.path, part) : undefined };
}

export function layerOf({ plan, distribution }: Pick<Blueprint, "plan" | "distribution">): LayerRecipe | undefined {
  if (!plan.preparedImages) return undefined;
  // A master that is alone has every role's images, so all shapes share one layer.
  const master = masterOf(plan);
  const alone = { ...plan, nodes: [master], extraImages: [] };
  const runtime = distribution.runtime(plan);
  const source = distribution.guestImage(plan);
  return {
    source,
    sourceStamp: guestImageStamp(source),
    sizeGiB: Math.min(distribution.leastSize.worker.diskGiB, ...plan.nodes.map(({ diskGiB }) => diskGiB)),
    folders: distribution
      .uploads(plan, master)
      .filter(({ path }) => path !== INSTALLER_FOLDER)
      .map(stamped),
    script: distribution.bake(plan),
    // What a user is told of a missing image changes nothing on the disk, and so stays out of the key.
    images: distribution.images(alone, master).map((image) => stampedImage({ ...image, ifMissing: undefined })),
    preload: preloadScript(runtime),
    seal: withVariables({ RUNTIME: runtime, ACCOUNT: distribution.user }, readText(__dirname, "guest/seal.sh")),
  };
}
