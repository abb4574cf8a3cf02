import { certificates } from "./certificates";
import { cluster } from "./cluster";
import { healthChecks } from "./health-checks";
import { installer } from "./installer";
import { machines } from "./machines";
import { network } from "./network";
import { nodes } from "./nodes";
import { packages } from "./packages";
import { registries } from "./registries";
import type { CauseId, Rule } from "./rule";
import { storage } from "./storage";

export { CAUSE_IDS, type CauseId } from "./rule";

/** The rules by theme, in the order in which an install meets them. */
export const THEMES = {
  "Hypervisor and machines": machines,
  "Names and network": network,
  Certificates: certificates,
  "Ansible and the inventory": installer,
  "Checks before the install": healthChecks,
  Packages: packages,
  Images: registries,
  "The kubelet and its node": nodes,
  "The cluster does not come up": cluster,
  "Storage and Helm": storage,
};

export const CAUSES: Record<CauseId, Rule> = {
  ...machines,
  ...network,
  ...certificates,
  ...installer,
  ...healthChecks,
  ...packages,
  ...registries,
  ...nodes,
  ...cluster,
  ...storage,
};
