/** Compares what the installer has asked for with what the lab provides. */
import { fullImageName } from "../../common/images";
import { packageNamed, packageWith, STOCK } from "./centos";
import type { Ask } from "./invented-lab";

export interface Provided {
  /** What the script of the prepared image has asked of yum. */
  baked: Ask[];
  /** The names of the preloaded images, by host. */
  preloaded: Record<string, string[]>;
  /** The nodes' labels, by host. */
  labels: Record<string, Record<string, string>>;
}

/** Monitoring's images are named without a tag, since its operator has the tags. */
export function isImage(preloaded: string, asked: string) {
  const isTagged = /:[^/]+$/.test(asked);
  return fullImageName(asked) === (isTagged ? preloaded : preloaded.replace(/[^:]+$/, "latest"));
}

function imageShortfalls({ name, host, labels = {} }: Ask, { preloaded, labels: nodes }: Provided) {
  const matches = (node: string) => Object.entries(labels).every(([key, value]) => nodes[node][key] === value);
  const hosts = host ? [host] : Object.keys(nodes).filter(matches);
  if (!hosts.length) return [`No node can run ${name}, which asks for ${JSON.stringify(labels)}`];
  return hosts
    .filter((each) => !preloaded[each].some((image) => isImage(image, name)))
    .map((each) => `The preload of ${each} lacks ${name}`);
}

/**
 * One sentence for each thing that is lacking, with the first task that wants it. `history` is all that was asked on
 * the nodes, in order, from their preparation on. A program must not rest on the prepared image, which a lab may be without.
 */
export function shortfalls(history: Ask[], provided: Provided) {
  const isPackage = ({ kind }: Ask) => kind === "package" || kind === "download";
  const inImage = new Set(provided.baked.filter(isPackage).map(({ name }) => packageNamed(name)));
  const installed = new Set<string>();

  const lacking = (ask: Ask): string[] => {
    if (ask.kind === "image") return imageShortfalls(ask, provided);
    const name = isPackage(ask) ? packageNamed(ask.name) : packageWith(ask.name);
    if (!name) return [`test/gate/centos.ts does not say which package has the ${ask.kind} ${ask.name}`];
    if (ask.kind === "package") installed.add(`${ask.host} ${name}`);
    if (STOCK.has(name)) return [];
    if (isPackage(ask)) return inImage.has(name) ? [] : [`The prepared image lacks ${name}`];
    return installed.has(`${ask.host} ${name}`) ? [] : [`${ask.host} lacks ${name}, for the ${ask.kind} ${ask.name}`];
  };

  const found = new Map<string, string>();
  for (const ask of history) for (const sentence of lacking(ask)) if (!found.has(sentence)) found.set(sentence, ask.by);
  return [...found].map(([sentence, by]) => `${sentence} (${by || "the lab's own script"})`);
}
