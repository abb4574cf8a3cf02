import type { AddonName } from "../../common/addons";
import type { Image } from "../../common/artefact";
import { publishedImage } from "../../common/images";
import type { Node } from "../../common/node";
import { addonsOf } from "../addons";
import type { PlannedLab } from "../addons/addon";
import { manifestsOf } from "../manifests/planned";

export interface NodeImages {
  cluster: Image[];
  addons: { [Name in AddonName]?: Image[] };
  manifests: Image[];
}

/** The container images that are preloaded on one node. An image may be in several of the lists. */
export function imagesOf(lab: PlannedLab, node: Node): NodeImages {
  const { plan, distribution } = lab;
  // A manifest's image may be in a registry that only a pod's own pull secret opens.
  const ifMissing = "A node pulls it when a manifest's pod starts there.";
  const ofManifests = node.role === "lb" ? [] : manifestsOf(lab).images;
  return {
    cluster: distribution.guest.images(plan, node),
    addons: Object.fromEntries(addonsOf(lab).map(({ name, images }) => [name, images(node)])),
    manifests: ofManifests.map((name) => ({ ...publishedImage(name, plan.sources.images), ifMissing })),
  };
}
