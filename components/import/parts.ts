/** The optional parts of the cluster, its storage and its routers, in the lab's terms. */
import { extraDiskDevice } from "../../common/extra-disks";
import { isTrue } from "../distributions/inventory";
import { type Draft, dropParts, mapsIn, take } from "./draft";
import type { Inventory } from "./inventory/model";
import { isTemplate } from "./jinja";
import { labelsIn, ROUTER_SELECTORS } from "./kinds";

const COMPONENTS = {
  monitoring: "openshift_cluster_monitoring_operator_install",
  "service-catalog": "openshift_enable_service_catalog",
  "metrics-server": "openshift_metrics_server_install",
  metrics: "openshift_metrics_install_metrics",
  logging: "openshift_logging_install_logging",
};

/** `hasGroups` tells an inventory for 3.10 or later, where it does not name its release. */
export function takeComponents({ shared, notes }: Draft, hasGroups: boolean): string[] {
  const release = [shared.openshift_release, shared.openshift_image_tag, shared.openshift_pkg_version].find(Boolean);
  const is311 = release === undefined ? hasGroups : /3\.11/.test(String(release));
  const byDefault = ["service-catalog", ...(is311 ? ["monitoring"] : [])];
  if (!is311 && shared[COMPONENTS.monitoring] === undefined) {
    const reason = "It is on by default only in 3.11, and the inventory reads like an older one.";
    notes.dropped(COMPONENTS.monitoring, `${reason} If you want it, add monitoring to install.components.`);
  }
  return Object.entries(COMPONENTS).flatMap(([component, name]) => {
    const given = take(shared, name);
    const isOn = given === undefined ? byDefault.includes(component) : isTrue(given);
    if (isTemplate(given))
      notes.dropped(name, `It is a template. If you want it, add ${component} to install.components.`);
    else if (isOn && given === undefined)
      notes.changed(name, `It is on by default, so install.components has ${component}.`);
    else if (isOn) notes.changed(name, `install.components has ${component} in its place.`);
    else if (given !== undefined) notes.changed(name, "It is off, as is all that install.components does not list.");
    return isOn ? [component] : [];
  });
}

/** The lab's NFS stands in for whatever gave the cluster its volumes. Gives the value of `addons.nfs`. */
export function nfsAddon({ shared, notes }: Draft, { hosts }: Inventory): true | { registry: true } | undefined {
  const registry = "openshift_hosted_registry_storage_kind";
  const groups = new Set([...hosts.values()].flatMap((host) => host.groups));
  if (shared[registry] || groups.has("glusterfs_registry")) {
    notes.changed("addons.nfs", "The lab's own NFS server has the registry's images and the volumes.");
    return { registry: true };
  }
  const kinds = Object.keys(shared).filter((name) => /_storage_kind$|^openshift_cloudprovider_kind$/.test(name));
  if (!kinds.some((name) => shared[name]) && !groups.has("nfs") && !groups.has("glusterfs")) return undefined;
  notes.changed("addons.nfs", "The lab's own NFS server has the volumes.");
  return true;
}

const DOCKER_DISK = "container_runtime_docker_storage_setup_device";
const OTHER_DISKS = "container_runtime_extra_storage";

/** Gives each node a blank disk for each device that the installer is to format. */
export function useLabDisks({ shared, nodes, notes }: Draft): void {
  const members = nodes.filter(({ role }) => role !== "lb");
  // A variable of the whole cluster must name the same device on every node.
  const first = members.some(({ variables }) => variables[DOCKER_DISK] ?? shared[DOCKER_DISK]) ? 1 : 0;
  const reason = "It names a further disk of the lab's node.";
  for (const node of members) {
    const dockerScope = DOCKER_DISK in node.variables ? node.variables : shared;
    if (dockerScope[DOCKER_DISK]) {
      dockerScope[DOCKER_DISK] = extraDiskDevice(0);
      node.disks = 1;
      notes.changed(DOCKER_DISK, reason);
    }
    for (const [index, storage] of mapsIn(node.variables[OTHER_DISKS] ?? shared[OTHER_DISKS]).entries()) {
      storage.device = extraDiskDevice(first + index);
      node.disks = first + index + 1;
      notes.changed(OTHER_DISKS, reason);
    }
  }
}

/** The lab has preloaded the installer's default image for a router, and no other. */
export function useLabRouterImage({ shared, notes }: Draft): void {
  for (const router of mapsIn(shared.openshift_hosted_routers)) {
    router.images = "{{ openshift_hosted_router_registryurl }}";
    notes.changed(`openshift_hosted_routers.${router.name}.images`, "The router runs the lab's own image.");
  }
}

/** Two routers cannot share a node's ports, and the lab's names lead to its first infra node. */
export function fitRouters({ shared, nodes, notes }: Draft): void {
  const front = nodes.find(({ role }) => role === "infra") ?? nodes[0];
  const matching = (selector: unknown): typeof nodes =>
    nodes.filter(({ labels }) => labels.length && labelsIn(selector).every((label) => labels.includes(label)));
  const astray = ROUTER_SELECTORS.filter((name) => front && name in shared && !matching(shared[name]).includes(front));
  const reason = `The lab's routes lead to ${front?.name}, which lacks these labels.`;
  dropParts(
    shared,
    astray.map((name) => ({ path: [name], reason })),
    notes,
  );

  const selector = ROUTER_SELECTORS.map((name) => shared[name]).find(Boolean) ?? "node-role.kubernetes.io/infra=true";
  const fit = (holder: Record<string, unknown>, key: string, name: string): void => {
    const room = matching(holder.selector ?? selector).length;
    if (!room || !(Number(holder[key]) > room)) return;
    holder[key] = room;
    notes.changed(name, `It is now ${room}, since each router needs a node to itself.`);
  };
  fit(shared, "openshift_hosted_router_replicas", "openshift_hosted_router_replicas");
  for (const router of mapsIn(shared.openshift_hosted_routers)) {
    fit(router, "replicas", `openshift_hosted_routers.${router.name}.replicas`);
  }
}
