/** The container images that a manifest's pods run. */
import { fullImageName } from "../../common/images";
import type { KubeObject } from "../../common/kube-object";
import { isMap, leavesOf, valueAt } from "../../common/leaves";
import { imageNames } from "../config/values";

/** These registries are inside the cluster or the lab, or stand for images that the nodes have already. */
const NOT_PUBLISHED = /^([^/]*\.(svc|local|invalid)|localhost|(172\.30|127)\.[\d.]+)(:\d+)?\//;

type Container = Record<string, unknown>;

/** OpenShift sets the image of these containers itself, from an image stream. */
function triggeredContainers(object: KubeObject): unknown[] {
  return leavesOf(valueAt(object, ["spec", "triggers"]))
    .filter(({ path }) => path.at(-2) === "containerNames")
    .map(({ value }) => value);
}

/** The object's containers whose image can be preloaded. An image that is named by its digest cannot. */
function preloadable(object: KubeObject): Container[] {
  const triggered = triggeredContainers(object);
  return leavesOf(object)
    .filter(({ path }) => path.at(-1) === "image" && /^(initC|c)ontainers$/.test(String(path.at(-3))))
    .map(({ path }) => valueAt(object, path.slice(0, -1)))
    .filter(isMap)
    .filter(({ name, image }) => !triggered.includes(name) && imageNames.safeParse([image]).success)
    .filter(({ image }) => !NOT_PUBLISHED.test(String(image)));
}

export function imageNamesIn(object: KubeObject): string[] {
  return preloadable(object).map(({ image }) => fullImageName(String(image).trim()));
}

/** A node would pull an image with the tag `latest` at each start, and so ignore the preloaded one. */
export function usingPreloaded(given: KubeObject): KubeObject {
  const object = structuredClone(given);
  for (const container of preloadable(object)) {
    if (fullImageName(String(container.image)).endsWith(":latest")) container.imagePullPolicy ??= "IfNotPresent";
  }
  return object;
}
