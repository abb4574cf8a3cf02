import type * as pulumi from "@pulumi/pulumi";
import type { Image } from "../common/artefact";
import { stampedImage } from "../common/stamps";
import type { Blueprint } from "./distributions/distribution";
import { LIST_IMAGES, preloadScript } from "./distributions/scripts";
import type { Machine } from "./machine";
import { LabResource, proxyInput } from "./resources";

/** The step that gives a node these images. `undo` takes them away when the step goes. */
export function preloadStep(
  name: string,
  { plan, distribution }: Blueprint,
  { machine, images, undo }: { machine: Machine; images: Image[]; undo?: string },
  opts: pulumi.CustomResourceOptions,
): pulumi.CustomResource {
  const { connection, volume, fromPack } = machine;
  const runtime = distribution.guest.runtime(plan);
  const inputs = {
    connection,
    volume,
    images: images.map(stampedImage),
    script: preloadScript(runtime),
    undo,
    proxy: proxyInput(plan),
    listPresent: plan.pack && LIST_IMAGES[runtime],
    inPack: images.every(({ name }) => fromPack?.images.includes(name)) ? fromPack?.isUnpacked : undefined,
  };
  return new LabResource("Preload", name, inputs, opts);
}
