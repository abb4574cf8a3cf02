/** Holds a request's body against a definition of the document. A field that the definition lacks is a fault. */
import Ajv from "ajv";
import { CUSTOM_SCHEMAS } from "./custom-resources";
import { DOCUMENT, type Schema } from "./document";

/** A merge patch may leave any field out, and removes one with null. */
export type Form = "whole" | "patch";

function closed(schema: Schema, form: Form): object {
  const { $ref, format, properties, items, additionalProperties: others } = schema;
  if ($ref) return { $ref };
  const type = format === "int-or-string" ? ["integer", "string"] : (schema.type ?? (properties && "object"));
  const fields = Object.entries(properties ?? {}).map(([name, each]) => [name, closed(each, form)]);
  return {
    ...(type && { type: form === "patch" ? [type, "null"].flat() : type }),
    ...(schema.enum && { enum: schema.enum }),
    ...(schema.required && form === "whole" && { required: schema.required }),
    ...(properties && { properties: Object.fromEntries(fields), additionalProperties: others === true }),
    ...(typeof others === "object" && { additionalProperties: closed(others, form) }),
    ...(items && { items: closed(items, form) }),
  };
}

const ajv = new Ajv({ allErrors: true, strict: false, validateSchema: false });
for (const form of ["whole", "patch"] as const) {
  const all = Object.entries({ ...DOCUMENT.definitions, ...CUSTOM_SCHEMAS });
  ajv.addSchema({ definitions: Object.fromEntries(all.map(([name, schema]) => [name, closed(schema, form)])) }, form);
}

export function bodyFaults(body: unknown, { $ref }: Schema, form: Form): string[] {
  if (ajv.validate(`${form}${$ref}`, body)) return [];
  return (ajv.errors ?? []).map(({ instancePath, params, message }) =>
    params.additionalProperty
      ? `the field ${instancePath}/${params.additionalProperty} is unknown`
      : `${instancePath || "the body"} ${message}`,
  );
}
