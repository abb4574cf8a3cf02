/** Takes the private values of both sides out of all that `lab diff` says, since that is posted for others to read. */
import { join } from "node:path";
import { textsOf } from "../../common/leaves";
import { type Filter, redacting } from "../../common/redact";
import { isOrdinary } from "../../common/spellings";
import { privateInFile, privateInInputs } from "../private-values";
import { projectName, stackFileIn } from "../project";
import type { Preview } from "./preview";
import type { Effect } from "./steps";

/** `sides` are the project's folders. Without a preview, only their stack files are known. */
export function filterFor(sides: string[], stack: string, preview: Preview = {}): Filter {
  const inputs = (preview.steps ?? []).flatMap(({ oldState, newState }) => [oldState?.inputs, newState?.inputs]);
  const inFiles = sides.flatMap((side) => privateInFile(join(side, stackFileIn(side, stack)), projectName()));
  // A private variable may hold a plain word or a node's name, which must stay in the headlines. No patch shows its value.
  const names = new Set(textsOf(inputs.map((each) => [each?.fqdn, each?.address, each?.fqdn && each.node])));
  const values = [...inFiles, ...privateInInputs(inputs)];
  return redacting(values.filter((text) => !isOrdinary(text) && !names.has(text)));
}

export function filtered(effect: Effect, hide: Filter): Effect {
  return {
    changes: effect.changes,
    headlines: effect.headlines.map(hide),
    refusals: effect.refusals.map(hide),
    patches: effect.patches.map(({ title, patch }) => ({ title, patch: hide(patch) })),
  };
}
