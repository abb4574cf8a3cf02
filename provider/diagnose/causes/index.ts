import { LAB } from "../../../common/command";
import { cluster } from "./cluster";
import { installer } from "./installer";
import { kubeadm } from "./kubeadm";
import { machines } from "./machines";
import { network } from "./network";
import { packages } from "./packages";
import { registries } from "./registries";
import type { CauseId, CommandWriter, Rule } from "./rule";
import { storage } from "./storage";

export { CAUSE_IDS, type CauseId } from "./rule";

/** For the manual, and for a log that may come from any lab or from none. */
export const withoutStack: CommandWriter = (words) => `${LAB} ${words}`;

/** The rules by theme, in the order in which an install meets them. */
export const THEMES = {
  "Hypervisor and machines": machines(withoutStack),
  "Names and network": network(withoutStack),
  "Ansible and the inventory": installer,
  Packages: packages,
  Images: registries(withoutStack),
  "kubeadm and the kubelet": kubeadm(withoutStack),
  "The cluster does not come up": cluster(withoutStack),
  "Storage and Helm": storage,
};

/** Every rule, with the commands in its remedies written by `lab`. */
export function rulesFor(lab: CommandWriter): Record<CauseId, Rule> {
  return {
    ...machines(lab),
    ...network(lab),
    ...installer,
    ...packages,
    ...registries(lab),
    ...kubeadm(lab),
    ...cluster(lab),
    ...storage,
  };
}

export const CAUSES = rulesFor(withoutStack);
