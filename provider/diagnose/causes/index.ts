import { cluster } from "./cluster";
import { installer } from "./installer";
import { kubeadm } from "./kubeadm";
import { machines } from "./machines";
import { network } from "./network";
import { packages } from "./packages";
import { registries } from "./registries";
import { CAUSE_IDS, type CauseId, type Rule } from "./rule";
import { storage } from "./storage";

export { CAUSE_IDS, type CauseId } from "./rule";

/** The rules by theme, in the order in which an install meets them. */
export const THEMES = {
  "Hypervisor and machines": machines,
  "Names and network": network,
  "Ansible and the inventory": installer,
  Packages: packages,
  Images: registries,
  "kubeadm and the kubelet": kubeadm,
  "The cluster does not come up": cluster,
  "Storage and Helm": storage,
};

export const CAUSES: Record<CauseId, Rule> = {
  ...machines,
  ...network,
  ...installer,
  ...packages,
  ...registries,
  ...kubeadm,
  ...cluster,
  ...storage,
};
