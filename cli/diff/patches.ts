/** The texts that a change rewrites, such as the inventory and the hosts file, as patches. */
import type * as rpc from "@pulumi/pulumi/runtime/rpc";
import { structuredPatch } from "diff";
import type { Artefact, Image } from "../../common/artefact";
import { identify, tokenOf } from "../../common/resources";
import type { PlannedUser } from "../../common/users";
import { SET } from "../../components/config/harmless";
import { CHANGED, shareableInventories } from "./inventory";
import { objectPatch } from "./object-patch";
import type { State, Step } from "./preview";

/** What Pulumi prints in place of a secret. */
const SECRET = "[secret]";

/** What it prints for a value that only the real run can tell. The compiler holds this to the SDK's constant. */
const UNKNOWN: typeof rpc.unknownValue = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

/** The variable that gives a script the lines of the hosts file. */
const HOST_ENTRIES = /^(?:\{\n)?ENTRIES=\('(.*)'\)$/m;

export interface Patch {
  title: string;
  patch: string;
}

/** The texts in a resource's inputs, by title. A script's title is the resource's name without its parent's. */
function textsOf(urn: string, { inputs = {}, parent = "" }: State): Record<string, unknown> {
  const {
    stdin,
    script = stdin,
    images,
    content,
    users,
  } = inputs as { images?: Image[]; content?: Artefact } & typeof inputs;
  const texts: Record<string, unknown> = content?.kind === "files" ? { ...content.files } : {};
  if (Array.isArray(users)) texts.users = users.map(({ name }: PlannedUser) => `${name}\n`).join("");
  if (Array.isArray(images)) texts.images = images.map(({ name }) => `${name}\n`).join("");
  if (typeof script === "string" && HOST_ENTRIES.test(script)) {
    // The blank lines keep the rest of the script out of the context of a change to the entries.
    texts["hosts file"] = script.replace(
      HOST_ENTRIES,
      (_all, list: string) => `${list.replaceAll("' '", "\n")}\n\n\n\n`,
    );
  } else {
    const shortName = parent ? identify(urn).name.replace(`${identify(parent).name}-`, "") : identify(urn).name;
    texts[`${shortName} script`] = script;
  }
  return texts;
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : "";
}

function patchBetween(before: string, after: string): string {
  const { hunks } = structuredPatch("", "", before, after);
  const lines = hunks.flatMap((hunk) => [`@@ line ${hunk.newStart} @@`, ...hunk.lines]);
  return lines.join("\n").trimEnd();
}

function inventoryPatch(before: string, after: string): string {
  if (before === after) return "";
  // If one inventory is secret as a whole, a patch would show the other from its first line to its last.
  if ([before, after].includes(SECRET)) return patchBetween(`${SET}\n`, `${CHANGED}\n`);
  return patchBetween(...shareableInventories(before, after));
}

function patchesOf({ op, urn, oldState, newState }: Step): Patch[] {
  if (!oldState || !newState) return [];
  const [olds, news] = [textsOf(urn, oldState), textsOf(urn, newState)];
  const titles = Object.keys({ ...olds, ...news }).filter((title) => news[title] !== UNKNOWN);
  const found = titles.map((title) => ({ title, patch: patchBetween(asText(olds[title]), asText(news[title])) }));
  if (identify(urn).type.startsWith("kubernetes:")) {
    found.push({ title: identify(urn).name, patch: objectPatch(oldState.inputs, newState.inputs) });
  }
  if (identify(urn).type === tokenOf("PackedObject")) {
    found.push({ title: identify(urn).name, patch: objectPatch(oldState.inputs?.object, newState.inputs?.object) });
  }
  if (newState.inputs?.job === "install") {
    const patch = inventoryPatch(asText(oldState.inputs?.inventory), asText(newState.inputs.inventory));
    found.push({ title: op === "same" ? "inventory, for later runs" : "inventory", patch });
  }
  return found.filter(({ patch }) => patch);
}

/** A patch that several nodes share is listed once. */
export function patches(steps: Step[], nodeOf: (step: Step) => string | null): Patch[] {
  const found = new Map<string, Patch & { nodes: string[] }>();
  for (const step of steps) {
    const node = nodeOf(step);
    for (const { title, patch } of patchesOf(step)) {
      const nodes = found.get(title + patch)?.nodes ?? [];
      found.set(title + patch, { title, patch, nodes: node ? [...nodes, node] : nodes });
    }
  }
  const label = (nodes: string[]): string => (nodes.length > 3 ? `${nodes.length} nodes` : nodes.sort().join(", "));
  return [...found.values()]
    .map(({ title, patch, nodes }) => ({ title: nodes.length ? `${title} on ${label(nodes)}` : title, patch }))
    .sort((a, b) => a.title.localeCompare(b.title));
}
