/** The user's variables that the installer would ignore, or fail on once the machines are built. */
import type { Problem } from "../../../common/errors";
import type { Node } from "../../../common/node";
import type { Plan } from "../../config/plan";
import { variableProblem } from "../inventory";
import { diskProblems } from "./disks";
import { hostNameProblems, hostNameWarnings } from "./host-names";
import { inventoryUsers } from "./inventory-users";
import { missingFiles, providerProblems } from "./named-files";
import { groupProblems, groupWarnings } from "./node-groups";
import { selectorProblems, selectorWarnings } from "./selectors";
import { ruleProblems } from "./variable-rules";
import { installerKeepsPasswords, rangeProblems } from "./variables";

export function variableProblems(plan: Plan, node?: Node): Problem[] {
  return [
    ...ruleProblems(plan, node),
    ...hostNameProblems(plan, node),
    ...diskProblems(plan, node),
    ...(node ? [] : [...rangeProblems(plan), ...groupProblems(plan), ...inventoryUsers(plan).problems]),
    ...selectorProblems(plan),
    ...providerProblems(plan),
    ...(plan.sources.guestImage ? [] : missingFiles(plan)),
  ];
}

export function problems(plan: Plan): Problem[] {
  const found: Problem[] = [];
  if (plan.kubernetesVersion) {
    found.push({
      key: "kubernetesVersion",
      message: "is not for OKD. Set distribution: kubernetes too, or remove it.",
    });
  }
  if (installerKeepsPasswords(plan) && Object.keys(plan.users).length) {
    const message = "lets the installer erase the passwords of the key users. Remove it, and the lab keeps them all.";
    found.push(variableProblem("openshift_master_manage_htpasswd", message));
  }
  return found;
}

export function warnings(plan: Plan): Problem[] {
  const found = [...groupWarnings(plan), ...selectorWarnings(plan), ...hostNameWarnings(plan)];
  if (plan.sources.guestImage) {
    const message = "names a file that is read on the master. The install fails unless sources.guestImage has it.";
    found.push(...missingFiles(plan).map(({ key }) => ({ key, message })));
  }
  if (installerKeepsPasswords(plan)) {
    const message =
      "lets each later run of the installer erase the admin's password and all users but the inventory's. " +
      "Remove it, and the lab keeps them all.";
    found.push(variableProblem("openshift_master_manage_htpasswd", message));
  }
  return found;
}
