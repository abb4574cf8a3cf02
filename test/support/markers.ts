/** Markers for every place in the config that takes a string. The places come from the schema, so a new key is one too. */
import { z } from "zod";
import { leavesOf, valueAt } from "../../common/leaves";
import { schema } from "../../components/config/schema";

export type Place = (string | number)[];

interface Shape {
  items?: Shape;
  properties?: Record<string, Shape>;
  additionalProperties?: Shape | false;
}

function placesIn(shape: Shape, path: Place): Place[] {
  if (shape.items) return placesIn(shape.items, [...path, 0]);
  if (shape.properties) return Object.entries(shape.properties).flatMap(([key, its]) => placesIn(its, [...path, key]));
  if (!shape.additionalProperties) return [path];
  if (path.join() === "nodes") return placesIn(shape.additionalProperties, [...path, "node01"]);
  // A map of anything: a text, a list, and a map in a list.
  return [
    [...path, "my_text"],
    [...path, "my_list", 0],
    [...path, "my_maps", 0, "inner"],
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

/** The first of those that the schema takes at this place, if it takes any. */
export function validValue(place: Place, marker: string) {
  return valuesWith(marker).find((value) => {
    const { data } = schema.safeParse(put({}, place, value));
    return leavesOf(valueAt(data, place)).some((leaf) => String(leaf.value).includes(marker));
  });
}

export function withPrefix(config: Record<string, unknown>) {
  return Object.fromEntries(Object.entries(config).map(([key, value]) => [`okd-lab:${key}`, value]));
}
