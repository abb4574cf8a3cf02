/** The prepared image of a lab: what every node of every such lab would otherwise do for itself. */
import type { Folder, PreparedImageRecipe } from "../../common/artefact";
import { withVariables } from "../../common/shell";
import { guestImageStamp, stampedImage, stampOf } from "../../common/stamps";
import { masterOf } from "../config/plan";
import { type Blueprint, INSTALLER_FOLDER, type Upload } from "./distribution";
import { imagesOf } from "./node-images";
import { guestScript, preloadScript } from "./scripts";

/** An upload as its resource takes it, with the stamp of a local source. */
export function stamped({ content, part, path }: Upload): Folder {
  return { content, part, path, stamp: content.kind === "local" ? stampOf(content.path, part) : undefined };
}

export function preparedImageOf({ plan, distribution }: Blueprint): PreparedImageRecipe | undefined {
  if (!plan.preparedImages || plan.pack) return undefined;
  // A master that is alone has every role's images, so all shapes share one prepared image.
  const master = masterOf(plan);
  const images = imagesOf({ distribution, plan: { ...plan, nodes: [master], extraImages: [] } }, master).cluster;
  const runtime = distribution.guest.runtime(plan);
  const source = distribution.image.base(plan);
  return {
    source,
    sourceStamp: guestImageStamp(source),
    sizeGiB: Math.min(distribution.rules.leastSize.worker.diskGiB, ...plan.nodes.map(({ diskGiB }) => diskGiB)),
    folders: distribution.guest
      .uploads(plan, master)
      .filter(({ path }) => path !== INSTALLER_FOLDER)
      .map(stamped),
    script: distribution.image.script(plan),
    // What a user is told of a missing image changes nothing on the disk, and so stays out of the key.
    images: images.map((image) => stampedImage({ ...image, ifMissing: undefined })),
    preload: preloadScript(runtime),
    seal: withVariables({ RUNTIME: runtime, ACCOUNT: distribution.guest.user }, guestScript("seal.sh")),
  };
}
