import type { AddonName } from "../../common/addons";
import type { Image } from "../../common/artefact";
import type { Node } from "../../common/node";
import { addonsOf } from "../addons";
import type { PlannedLab } from "../addons/addon";

/** The container images that are preloaded on one node. An image may be in several of the lists. */
export function imagesOf(lab: PlannedLab, node: Node): { cluster: Image[]; addons: { [Name in AddonName]?: Image[] } } {
  return {
    cluster: lab.distribution.guest.images(lab.plan, node),
    addons: Object.fromEntries(addonsOf(lab).map(({ name, images }) => [name, images(node)])),
  };
}
