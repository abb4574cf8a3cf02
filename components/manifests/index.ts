import * as pulumi from "@pulumi/pulumi";
import type { Blueprint } from "../distributions/distribution";
import { imagesOf } from "../distributions/node-images";
import type { Installer } from "../installer";
import type { Machine } from "../machine";
import { preloadStep } from "../preload";
import { manifestsOf } from "./planned";
import { type ManifestCluster, manifestObjects } from "./resources";

export interface ManifestsArgs extends Blueprint, Omit<ManifestCluster, "api" | "install" | "packed"> {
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
  const { plan, machines, guestsReady, installer, clusterReady } = args;
  const { manifests } = manifestsOf(args);
  if (!manifests.length) return [];
  const name = `${labName}-manifests`;
  const parent = new pulumi.ComponentResource("okd-lab:index:Manifests", name, {}, opts);
  const preloads = machines.flatMap((machine) => {
    const images = imagesOf(args, machine.node).manifests;
    const options = { parent, dependsOn: guestsReady, deletedWith: machine.disk };
    return images.length ? preloadStep(`${name}-${machine.node.name}-preload`, args, { machine, images }, options) : [];
  });
  const cluster = { ...args, api: installer.api, install: installer.install.id, packed: plan.pack?.objects ?? {} };
  const dependsOn = [...clusterReady, ...preloads];
  return manifestObjects(name, manifests, cluster, { parent, dependsOn, deletedWith: installer.install });
}
