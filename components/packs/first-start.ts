/** What a stack must leave as the pack has it until the copy has started. Afterwards `up` can change all of it. */
import { isDeepStrictEqual } from "node:util";
import type { Problem } from "../../common/errors";
import { identityOf } from "../../common/kube-object";
import { isControlPlane } from "../../common/node";
import { addonsOf } from "../addons";
import type { PlannedLab } from "../addons/addon";
import { installFilesOf } from "../config/install-files";
import type { Plan } from "../config/plan";
import { idleVariables } from "../distributions/idle-variables";
import { packedPlan } from "./planned";

const START_FIRST = "Start the lab as it was packed, and change this afterwards.";

/** The installer would meet nodes whose certificates have not been renewed yet. */
function installProblems(plan: Plan, packed: Plan): Problem[] {
  const idle = idleVariables(plan).map((pattern) => new RegExp(pattern));
  const inputsOf = (each: Plan): unknown => ({
    components: each.install.components.toSorted(),
    variables: Object.fromEntries(
      Object.entries(each.install.variables).filter(([name]) => !idle.some((pattern) => pattern.test(name))),
    ),
    ofControlPlane: each.nodes.filter(({ role }) => isControlPlane(role)).map(({ name }) => each.nodeVariables[name]),
    files: installFilesOf(each).files,
  });
  if (isDeepStrictEqual(inputsOf(plan), inputsOf(packed))) return [];
  return [{ key: "install", message: `differs from the pack's, and a first up runs no installer. ${START_FIRST}` }];
}

/** Pulumi removes only what its state has. */
function addonProblems(lab: PlannedLab, packed: Plan): Problem[] {
  const own = addonsOf(lab);
  return addonsOf({ ...lab, plan: packed }).flatMap(({ name, objects }) => {
    const kept = own
      .find((each) => each.name === name)
      ?.objects.flat()
      .map(identityOf);
    if (kept && objects.flat().every((object) => kept.includes(identityOf(object)))) return [];
    return {
      key: `addons.${name}`,
      message: `has less than the pack's, which a first up cannot remove. ${START_FIRST}`,
    };
  });
}

export function firstStartProblems(lab: PlannedLab): Problem[] {
  const { pack } = lab.plan;
  if (!pack) return [];
  const packed = { ...packedPlan(pack), pack };
  return [...installProblems(lab.plan, packed), ...addonProblems(lab, packed)];
}
