/** Two inventories as a reviewer may see them. */
import { isDeepStrictEqual } from "node:util";
import { type Document, isNode, isPair, type Pair, parseDocument, visit } from "yaml";
import { SET } from "../../components/config/harmless";
import { isHarmlessVariable } from "../private-values";

export const CHANGED = "[changed]";

interface Variable {
  /** The keys that lead to it. */
  place: string;
  name: string;
  value: unknown;
  pair: Pair;
}

/** Those of its groups and of its hosts. */
function variablesOf(inventory: Document): Variable[] {
  const found: Variable[] = [];
  visit(inventory, {
    Pair(_key, pair, ancestors) {
      const keys = ancestors.filter(isPair).map(({ key }) => String(key));
      if (keys.at(-1) !== "vars" && keys.at(-2) !== "hosts") return undefined;
      const name = String(pair.key);
      const value: unknown = isNode(pair.value) ? pair.value.toJS(inventory) : null;
      found.push({ place: [...keys, name].join(" "), name, value, pair });
      return visit.SKIP;
    },
  });
  return found;
}

function parsed(text: string): Document {
  return parseDocument(text, { version: "1.1", logLevel: "silent", uniqueKeys: false });
}

/** Of a variable that is not known to be harmless, they say only that it is set or has changed. */
export function shareableInventories(oldText: string, newText: string): [string, string] {
  const [olds, news] = [parsed(oldText), parsed(newText)];
  const [oldVariables, newVariables] = [variablesOf(olds), variablesOf(news)];
  const before = new Map(oldVariables.map(({ place, value }) => [place, value]));
  for (const { place, name, value, pair } of [...oldVariables, ...newVariables]) {
    if (isHarmlessVariable(name, value)) continue;
    const changed = before.has(place) && !isDeepStrictEqual(before.get(place), value);
    // As a list of one word, the label is written without quotes.
    pair.value = news.createNode([(changed ? CHANGED : SET).slice(1, -1)], { flow: true });
  }
  const text = (inventory: Document): string =>
    inventory.toString({ lineWidth: 0, directives: false, flowCollectionPadding: false });
  return [text(olds), text(news)];
}
