/** Markers for every place in the config that takes a string. The places come from the schema, so a new key is one too. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { leavesOf, valueAt } from "../../common/leaves";
import { schema } from "../../components/config/schema";
import { scratchFolder } from "./project";

export type Place = (string | number)[];

interface Shape {
  type?: string;
  items?: Shape;
  properties?: Record<string, Shape>;
  additionalProperties?: Shape | false;
}

function placesIn(shape: Shape, path: Place): Place[] {
  if (shape.items) return placesIn(shape.items, [...path, 0]);
  if (shape.properties) return Object.entries(shape.properties).flatMap(([key, its]) => placesIn(its, [...path, key]));
  if (!shape.additionalProperties) return [path];
  if (path.join() === "nodes") return placesIn(shape.additionalProperties, [...path, "node01"]);
  if (shape.additionalProperties.type) return placesIn(shape.additionalProperties, [...path, "my_text"]);
  // A name cannot be both a variable and an expression.
  const my = path.at(-1) === "expressions" ? "evaluated" : "my";
  // A map of anything: a text, a list, and a map in a list.
  return [
    [...path, `${my}_text`],
    [...path, `${my}_list`, 0],
    [...path, `${my}_maps`, 0, "inner"],
  ];
}

export const PLACES = placesIn(z.toJSONSchema(schema, { io: "input" }) as Shape, []);

/** Sets a value in some config, and makes the maps and lists on the way. */
export function put(config: Record<string, unknown>, [key, ...rest]: Place, value: unknown) {
  if (rest.length) put((config[key] ??= typeof rest[0] === "number" ? [] : {}) as typeof config, rest, value);
  else config[key] = value;
  return config;
}

/** Values with the marker in every part that one can have. */
export function valuesWith(marker: string) {
  return [
    `https://${marker}.test/${marker}/a.tgz?private_token=${marker}`,
    `http://me:${marker}@proxy.test:3128`,
    `qemu+ssh://${marker}@big.test/system?keyfile=/${marker}`,
    `https://${marker}.test`,
    `/srv/${marker}`,
    `quay.io/${marker}/app:1`,
    marker,
  ];
}

/** A folder with one file, which has the marker in its name and its content. */
function folderWith(marker: string) {
  const folder = join(scratchFolder(), marker);
  mkdirSync(folder);
  writeFileSync(join(folder, marker), marker);
  return folder;
}

/** A Template that uses the parameter which PLACES has. */
export function templateFile(name: string) {
  const file = join(scratchFolder(), `${name}.json`);
  const objects = [{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings" }, data: { a: "${my_text}" } }];
  const template = {
    apiVersion: "v1",
    kind: "Template",
    metadata: { name: "app" },
    objects,
    parameters: [{ name: "my_text" }],
  };
  writeFileSync(file, JSON.stringify(template));
  return file;
}

/** The first of those that the schema takes at this place, if it takes any. */
export function validValue(place: Place, marker: string) {
  if (place.join() === "install,files") return folderWith(marker);
  if (place.join() === "manifests,0,path") return templateFile(marker);
  return valuesWith(marker).find((value) => {
    const { data } = schema.safeParse(put({}, place, value));
    return leavesOf(valueAt(data, place)).some((leaf) => String(leaf.value).includes(marker));
  });
}

export function withPrefix(config: Record<string, unknown>) {
  return Object.fromEntries(Object.entries(config).map(([key, value]) => [`okd-lab:${key}`, value]));
}
