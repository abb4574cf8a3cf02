/**
 * Makes the config reference, the editors' JSON Schema and the package's types from components/config/schema.ts, and the
 * troubleshooting page from provider/diagnose.
 */
import { readFileSync, writeFileSync } from "node:fs";
import { format, resolveConfig } from "prettier";
import { type Entry, jsonSchema } from "../components/config/json-schema";
import { NAMESPACE } from "../components/config/schema";
import { troubleshooting } from "./troubleshooting";

function isScalar(value: unknown): boolean {
  return value !== undefined && typeof value !== "object";
}

function rows(entry: Entry, path: string[]): string[] {
  const choices = (entry.items ?? entry).enum?.map((choice) => `\`${choice}\``).join(", ");
  const meaning = [entry.description, choices && `The choices are ${choices}.`].filter(Boolean);
  const own = `| \`${path.join(".")}\` | ${isScalar(entry.default) ? `\`${entry.default}\`` : ""} | ${meaning.join(" ")} |`;
  const children = Object.entries({
    ...entry.properties,
    ...entry.items?.properties,
    NAME: entry.additionalProperties || {},
  });
  const nested = children.filter(([, child]) => child.type).flatMap(([key, child]) => rows(child, [...path, key]));
  return [...(entry.description ? [own] : []), ...nested];
}

function typeOf(entry: Entry): string {
  if (entry.enum) return entry.enum.map((choice) => JSON.stringify(choice)).join(" | ");
  if (entry.anyOf) return entry.anyOf.map(typeOf).join(" | ");
  if (entry.items) return `(${typeOf(entry.items)})[]`;
  if (entry.additionalProperties) return `Record<string, ${typeOf(entry.additionalProperties)}>`;
  if (!entry.properties) return entry.type === "integer" ? "number" : String(entry.type ?? "unknown");
  const members = Object.entries(entry.properties).map(([key, child]) => {
    const comment = [child.description, isScalar(child.default) && `The default is \`${child.default}\`.`].filter(
      Boolean,
    );
    return `${comment.length ? `/** ${comment.join(" ")} */\n` : ""}${key}?: ${typeOf(child)};\n`;
  });
  // A map of settings may have a short form of another type, such as `true`.
  const shortForms = Array.isArray(entry.type) ? entry.type.filter((type) => type !== "object") : [];
  return `${shortForms.map((type) => `${type} | `).join("")}{\n${members.join("")}}`;
}

function stackFileSchema(): object {
  const secure = { type: "object", properties: { secure: { type: "string" } }, required: ["secure"] };
  const keys = Object.entries(jsonSchema.properties ?? {}).map(([key, entry]) => [
    `${NAMESPACE}:${key}`,
    entry.password ? { description: entry.description, anyOf: [{ type: "string" }, secure] } : entry,
  ]);
  const properties = Object.fromEntries(keys) as object;
  const propertyNames = { anyOf: [{ enum: Object.keys(properties) }, { not: { pattern: `^${NAMESPACE}:` } }] };
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "An okd-lab stack file",
    type: "object",
    properties: { config: { type: "object", properties, propertyNames } },
  };
}

/** Our marks are not keywords of JSON Schema, and strict validators refuse them. */
function withoutMarks(key: string, value: unknown): unknown {
  return ["shareable", "password"].includes(key) && value === true ? undefined : value;
}

function withPart(path: string, part: string): string {
  return readFileSync(path, "utf8").replace(/(?<=<!-- generated -->)[^]*(?=<!-- end -->)/, () => `\n\n${part}\n\n`);
}

/** Each generated file's text, by path. */
export async function generated(): Promise<[string, string][]> {
  const reference = "docs/reference/configuration.md";
  const page = "docs/reference/troubleshooting.md";
  const table = ["| Key | Default | Meaning |", "| --- | --- | --- |", ...rows(jsonSchema, [])].join("\n");
  const files = {
    [reference]: withPart(reference, table),
    [page]: withPart(page, troubleshooting()),
    "package/stack.schema.json": JSON.stringify(stackFileSchema(), withoutMarks),
    "package/settings.d.ts": `// Made by \`npm run generate\`.\nexport interface Settings ${typeOf(jsonSchema)}`,
  };
  return Promise.all(
    Object.entries(files).map(async ([filepath, text]): Promise<[string, string]> => [
      filepath,
      await format(text, { ...(await resolveConfig(filepath)), filepath }),
    ]),
  );
}

if (require.main === module)
  void generated().then((files) => files.forEach(([path, text]) => writeFileSync(path, text)));
