/** Two inventories as a reviewer may see them. */
import { isDeepStrictEqual } from "node:util";
import { type Document, isNode, isPair, type Pair, parseDocument, visit } from "yaml";
import { SET } from "../../components/config/harmless";
import { isHarmlessVariable } from "../private-values";

export const CHANGED = "[changed]";

interface Variable {
  /** The keys that lead to the variable. */
  place: string;
  name: string;
  value: unknown;
  pair: Pair;
}

/** The variables of the inventory's groups and hosts. */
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

/** Unless a variable is known to be harmless, the two texts say only that it is set or has changed. */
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
