/** Which fields of a Kubernetes object change. Any text may be a password, so only a few kinds of value are shown. */
import { leavesOf } from "../../common/leaves";
import { SET } from "../../components/config/harmless";
import { CHANGED } from "./inventory";

const SHOWN_TEXT = /(\.image|\.resources\.(limits|requests)\.\w+|^apiVersion)$/;

function fieldsOf(object: unknown): Map<string, unknown> {
  return new Map(leavesOf(object ?? {}).map(({ path, value }) => [path.join("."), value]));
}

export function objectPatch(before: unknown, after: unknown): string {
  const [olds, news] = [fieldsOf(before), fieldsOf(after)];
  const shown = (field: string, value: unknown, otherwise: string): string =>
    typeof value !== "string" || SHOWN_TEXT.test(field) ? String(value) : otherwise;
  return [...new Set([...olds.keys(), ...news.keys()])]
    .filter((field) => olds.get(field) !== news.get(field))
    .flatMap((field) => [
      ...(olds.has(field) ? [`-${field}: ${shown(field, olds.get(field), SET)}`] : []),
      ...(news.has(field) ? [`+${field}: ${shown(field, news.get(field), olds.has(field) ? CHANGED : SET)}`] : []),
    ])
    .join("\n");
}
