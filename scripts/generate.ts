/**
 * Makes the config reference, the editors' JSON Schema and the package's types from components/config/schema.ts, and the
 * troubleshooting page from provider/diagnose/causes.
 */
import { readFileSync, writeFileSync } from "node:fs";
import { format, resolveConfig } from "prettier";
import { z } from "zod";
import { NAMESPACE, schema } from "../components/config/schema";
import { THEMES } from "../provider/diagnose/causes";
import type { Rule } from "../provider/diagnose/causes/rule";

interface Shape {
  type?: string | string[];
  description?: string;
  default?: unknown;
  enum?: string[];
  items?: Shape;
  properties?: Record<string, Shape>;
  additionalProperties?: Shape | false;
}

const settings = z.toJSONSchema(schema, { io: "input", target: "draft-7" }) as Shape;

function isScalar(value: unknown): boolean {
  return value !== undefined && typeof value !== "object";
}

function rows(shape: Shape, path: string[]): string[] {
  const choices = (shape.items ?? shape).enum?.map((choice) => `\`${choice}\``).join(", ");
  const meaning = [choices && `${shape.items ? "Any" : "One"} of ${choices}.`, shape.description].filter(Boolean);
  const own = `| \`${path.join(".")}\` | ${isScalar(shape.default) ? `\`${shape.default}\`` : ""} | ${meaning.join(" ")} |`;
  const children = Object.entries({ ...shape.properties, NAME: shape.additionalProperties || {} });
  const nested = children.filter(([, child]) => child.type).flatMap(([key, child]) => rows(child, [...path, key]));
  return [...(shape.description ? [own] : []), ...nested];
}

function typeOf(shape: Shape): string {
  if (shape.enum) return shape.enum.map((choice) => JSON.stringify(choice)).join(" | ");
  if (shape.items) return `(${typeOf(shape.items)})[]`;
  if (shape.additionalProperties) return `Record<string, ${typeOf(shape.additionalProperties)}>`;
  if (!shape.properties) return shape.type === "integer" ? "number" : String(shape.type ?? "unknown");
  const members = Object.entries(shape.properties).map(([key, child]) => {
    const comment = [child.description, isScalar(child.default) && `Default: \`${child.default}\`.`].filter(Boolean);
    return `${comment.length ? `/** ${comment.join(" ")} */\n` : ""}${key}?: ${typeOf(child)};\n`;
  });
  return `${Array.isArray(shape.type) ? "boolean | " : ""}{\n${members.join("")}}`;
}

function stackFileSchema(): object {
  const secure = { type: "object", properties: { secure: { type: "string" } }, required: ["secure"] };
  const keys = Object.entries(settings.properties ?? {}).map(([key, shape]) => [
    `${NAMESPACE}:${key}`,
    key === "adminPassword" ? { description: shape.description, anyOf: [{ type: "string" }, secure] } : shape,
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

function troubleshooting(): string {
  const entry = ([id, { seen, meaning, remedy, kubeadmRemedy, retry }]: [string, Rule]): string =>
    `### ${seen}\n\nCause \`${id}\`${retry ? ", which `up` retries" : ""}. ${meaning}\n\n${remedy}` +
    (kubeadmRemedy ? `\n\nWith kubeadm: ${kubeadmRemedy}` : "");
  return Object.entries(THEMES)
    .flatMap(([theme, rules]) => [`## ${theme}`, ...Object.entries(rules).map(entry)])
    .join("\n\n");
}

function withPart(path: string, part: string): string {
  return readFileSync(path, "utf8").replace(/(?<=<!-- generated -->)[^]*(?=<!-- end -->)/, () => `\n\n${part}\n\n`);
}

/** Each generated file's text, by path. */
export async function generated(): Promise<[string, string][]> {
  const reference = "docs/reference/configuration.md";
  const page = "docs/reference/troubleshooting.md";
  const table = ["| Key | Default | Meaning |", "| --- | --- | --- |", ...rows(settings, [])].join("\n");
  const files = {
    [reference]: withPart(reference, table),
    [page]: withPart(page, troubleshooting()),
    "package/stack.schema.json": JSON.stringify(stackFileSchema()),
    "package/settings.d.ts": `// Made by \`npm run generate\`.\nexport interface Settings ${typeOf(settings)}`,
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
