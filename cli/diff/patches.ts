/** The texts that a change rewrites, such as the inventory and the hosts file, as patches. */
import { structuredPatch } from "diff";
import type { Artefact, Image } from "../../common/artefact";
import { SET } from "../../components/config/harmless";
import { identify } from "../../provider/provider";
import { CHANGED, shareableInventories } from "./inventory";
import type { Step } from "./preview";

const SECRET = "[secret]";

export interface Patch {
  title: string;
  patch: string;
}

/** The texts that a step carries, by title. Secrets arrive as `[secret]`. */
function textsOf(step: Step, inputs: Record<string, unknown> = {}): Record<string, unknown> {
  const { inventory, job, stdin, script, images, content } = inputs as {
    images?: Image[];
    content?: Artefact;
  } & typeof inputs;
  const purpose = /(way-out|[^-]*)$/.exec(identify(step.urn).name)?.[0];
  return {
    [step.op === "same" ? "inventory, for later runs" : "inventory"]: job === "install" ? inventory : undefined,
    [purpose === "hosts" ? "hosts file" : `${purpose} script`]: stdin ?? script,
    images: Array.isArray(images) ? images.map(({ name }) => `${name}\n`).join("") : undefined,
    ...(content?.kind === "files" && content.files),
  };
}

/** A hosts script is shown as the lines that it writes, followed by its own. */
function readable(title: string, text: unknown): string {
  if (typeof text !== "string") return "";
  if (title !== "hosts file") return text;
  // Blank lines keep the script out of the context of a change to the entries.
  return text.replace(/^\{\nENTRIES=\('(.*)'\)$/m, (_all, list: string) => `${list.replaceAll("' '", "\n")}\n\n\n\n`);
}

function shown(title: string, oldText: unknown, newText: unknown): [string, string] {
  const [before, after] = [readable(title, oldText), readable(title, newText)];
  if (before === after) return ["", ""];
  if (!title.startsWith("inventory")) return [before, after];
  // Beside an inventory that is secret as a whole, the other would be shown from its first line to its last.
  if ([before, after].includes(SECRET)) return [`${SET}\n`, `${CHANGED}\n`];
  return shareableInventories(before, after);
}

export function patches(steps: Step[], nodeOf: (step: Step) => string | null): Patch[] {
  const found = new Map<string, { title: string; patch: string; nodes: string[] }>();
  for (const step of steps.filter(({ oldState, newState }) => oldState && newState)) {
    const [olds, news] = [textsOf(step, step.oldState?.inputs), textsOf(step, step.newState?.inputs)];
    for (const title of new Set([...Object.keys(olds), ...Object.keys(news)])) {
      const { hunks } = structuredPatch("", "", ...shown(title, olds[title], news[title]));
      const patch = hunks
        .flatMap(({ newStart, lines }) => [`@@ line ${newStart} @@`, ...lines])
        .join("\n")
        .trimEnd();
      const entry = found.get(title + patch) ?? { title, patch, nodes: [] };
      entry.nodes.push(...[nodeOf(step) ?? []].flat());
      if (patch) found.set(title + patch, entry);
    }
  }
  const label = (nodes: string[]): string => (nodes.length > 3 ? `${nodes.length} nodes` : nodes.sort().join(", "));
  return [...found.values()]
    .map(({ title, patch, nodes }) => ({ title: nodes.length ? `${title} on ${label(nodes)}` : title, patch }))
    .sort((a, b) => a.title.localeCompare(b.title));
}
