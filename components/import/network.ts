/** A domain and a range for the lab that are neither production's nor another lab's. */
import { addressFor, isCidr, overlap } from "../../common/addresses";
import { UsageError } from "../../common/errors";
import type { Variables } from "./inventory/model";
import type { Site } from "./site-addresses";

export function clusterRanges(shared: Variables): string[] {
  const ranges = { osm_cluster_network_cidr: "10.128.0.0/14", openshift_portal_net: "172.30.0.0/16" };
  return Object.entries(ranges).map(([name, unset]) => (isCidr(String(shared[name])) ? String(shared[name]) : unset));
}

export function chooseDomain(stack: string, site: Site): string {
  const label =
    stack
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .slice(0, 30)
      .replace(/^-|-$/g, "") || "twin";
  const isTaken = site.domains.some((domain) => `.${domain}`.endsWith(`.${label}.test`));
  return `${label}${isTaken ? "-lab" : ""}.test`;
}

/** A route to the lab's range would hide production's hosts in that range from this machine. */
export function chooseRange(taken: string[], site: Site): string {
  const avoided = [...taken, ...[...site.hosts].map((host) => `${host}/32`)].filter(isCidr);
  for (const start of ["192.168", "172.29", "10.213"]) {
    for (let third = 140; third < 240; third++) {
      const range = `${start}.${third}.0/24`;
      if (!avoided.some((other) => overlap(range, other))) return range;
    }
  }
  throw new UsageError("The inventory's pod and service ranges leave no private range for the lab's nodes.");
}

/** An address for each node, but only if two of their default ones are the same. */
export function addressesFor(names: string[], range: string): (string | undefined)[] {
  const collide = new Set(names.map((name) => addressFor(name, range))).size < names.length;
  return names.map((_name, index) => (collide ? range.replace(/0\/24$/, String(index + 2)) : undefined));
}
