import * as pulumi from "@pulumi/pulumi";
import { stampedImage } from "../../common/stamps";
import type { Blueprint } from "../distributions/distribution";
import { imagesOf } from "../distributions/node-images";
import { preloadScript } from "../distributions/scripts";
import type { Installer } from "../installer";
import type { Machine } from "../machine";
import { LabResource, proxyInput } from "../resources";
import { manifestsOf } from "./planned";
import { type ManifestCluster, manifestObjects } from "./resources";

export interface ManifestsArgs extends Blueprint, Omit<ManifestCluster, "api" | "install"> {
  machines: Machine[];
  guestsReady: pulumi.Resource[];
  installer: Installer;
  /** The steps after which the cluster is healthy and has its add-ons. */
  clusterReady: pulumi.Resource[];
}

/** Preloads the manifests' images, and makes their objects. A lab without manifests has no resource here. */
export function applyManifests(
  labName: string,
  args: ManifestsArgs,
  opts: pulumi.ComponentResourceOptions,
): pulumi.CustomResource[] {
  const { plan, distribution, machines, guestsReady, installer, clusterReady } = args;
  const { manifests } = manifestsOf(args);
  if (!manifests.length) return [];
  const name = `${labName}-manifests`;
  const parent = new pulumi.ComponentResource("okd-lab:index:Manifests", name, {}, opts);
  const preloads = machines.flatMap(({ node, connection, volume, disk }) => {
    const images = imagesOf(args, node).manifests.map(stampedImage);
    if (!images.length) return [];
    const script = preloadScript(distribution.guest.runtime(plan));
    const inputs = { connection, volume, images, script, proxy: proxyInput(plan) };
    const options = { parent, dependsOn: guestsReady, deletedWith: disk };
    return new LabResource("Preload", `${name}-${node.name}-preload`, inputs, options);
  });
  const cluster = { ...args, api: installer.api, install: installer.install.id };
  const dependsOn = [...clusterReady, ...preloads];
  return manifestObjects(name, manifests, cluster, { parent, dependsOn, deletedWith: installer.install });
}
