/** Does to an OpenShift Template what `oc process` does. It needs no cluster, so `plan` sees the objects. */
import { parseJson } from "../../common/json";
import { isMap } from "../../common/leaves";
import { ManifestError } from "./documents";
import { isExpression, markerFor } from "./generated";

type Template = Record<string, unknown>;
type Values = Map<string, string>;

/** `${NAME}` is replaced inside any text. `${{NAME}}` is a whole value, which is read as JSON. */
const IN_TEXT = /\$\{(\w+)\}/g;
const WHOLE_VALUE = /^\$\{\{(\w+)\}\}$/;

export function parameterNames({ parameters }: Template): string[] {
  return Array.isArray(parameters) ? parameters.filter(isMap).map(({ name }) => String(name)) : [];
}

function valuesOf(template: Template, given: Record<string, string>, namespace: string): Values {
  const parameters = template.parameters ?? [];
  if (!Array.isArray(parameters) || !parameters.every((each) => isMap(each) && typeof each.name === "string")) {
    throw new ManifestError("is a Template whose parameters are not a list of maps, each with a name. Correct them.");
  }
  const title = isMap(template.metadata) ? String(template.metadata.name) : "";
  const valueOf = ({ name, value, generate, from, required }: Template): [string, string] => {
    const key = String(name);
    const text = Object.hasOwn(given, key) ? String(given[key]) : String(value ?? "");
    if (!text && generate && !Object.hasOwn(given, key)) {
      if (generate === "expression" && typeof from === "string" && isExpression(from)) {
        return [key, markerFor([namespace, title, key], from)];
      }
      throw new ManifestError(`cannot generate its parameter ${key}. Use a form such as [a-z0-9]{8} in its from.`);
    }
    if (!text && required === true) {
      throw new ManifestError(
        `needs a value for its parameter ${key}. Give one, as in {path: ..., parameters: {${key}: ...}}.`,
      );
    }
    return [key, text];
  };
  return new Map((parameters as Template[]).map(valueOf));
}

/** A name that is no parameter stays, since scripts use the same syntax for their own variables. */
function fillText(text: string, values: Values): string {
  return text.replace(IN_TEXT, (whole, name: string) => values.get(name) ?? whole);
}

function fill(value: unknown, values: Values): unknown {
  if (Array.isArray(value)) return value.map((child) => fill(child, values));
  if (isMap(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, child]) => [fillText(key, values), fill(child, values)]),
    );
  }
  if (typeof value !== "string") return value;
  const whole = values.get(WHOLE_VALUE.exec(value)?.[1] ?? "");
  if (whole === undefined) return fillText(value, values);
  const parsed = parseJson(whole);
  return parsed === undefined ? whole : parsed;
}

/** Generated values differ by `namespace`, so that no two users' copies share a password. */
export function processTemplate(template: Template, given: Record<string, string>, namespace: string): unknown[] {
  const { objects, labels } = template;
  if (!Array.isArray(objects)) throw new ManifestError("is a Template without a list of objects. Add one.");
  const values = valuesOf(template, given, namespace);
  return objects.map((object: unknown) => {
    if (!isMap(object) || !isMap(object.metadata)) return object;
    const metadata = { ...object.metadata };
    // OpenShift drops a namespace that no parameter gives.
    if (!String(metadata.namespace).match(IN_TEXT)) delete metadata.namespace;
    if (isMap(labels)) metadata.labels = { ...(isMap(metadata.labels) && metadata.labels), ...labels };
    return fill({ ...object, metadata }, values);
  });
}
