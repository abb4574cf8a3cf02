/**
 * Custom resources at Kubernetes 1.11, which OKD's document leaves out. The facts are from the repository
 * kubernetes/apiextensions-apiserver, at the tag kubernetes-1.11.0.
 */
import { definition, DOCUMENT, type Operation, type PathItem, type Schema, VERBS } from "./document";

export interface CustomDefinition {
  metadata: { name: string };
  spec: {
    group: string;
    version?: string;
    versions?: { name: string; served: boolean }[];
    scope?: string;
    names: { plural: string; kind: string };
  };
}

const [text, flag] = [{ type: "string" }, { type: "boolean" }];
const listOf = (items: Schema): Schema => ({ type: "array", items });
const fields = (properties: Record<string, Schema>, ...required: string[]): Schema => ({ properties, required });
const anyObject: Schema = { type: "object" };
const HEAD = { apiVersion: text, kind: text, metadata: definition("io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta") };

/** The fields are those of pkg/apis/apiextensions/v1beta1/types.go. The schema under `validation` is not looked into. */
const SPEC = fields(
  {
    group: text,
    version: text,
    versions: listOf(fields({ name: text, served: flag, storage: flag }, "name", "served", "storage")),
    scope: { type: "string", enum: ["Cluster", "Namespaced"] },
    names: fields(
      { plural: text, singular: text, shortNames: listOf(text), kind: text, listKind: text, categories: listOf(text) },
      "plural",
      "kind",
    ),
    validation: fields({ openAPIV3Schema: anyObject }),
    subresources: fields({
      status: fields({}),
      scale: fields({ specReplicasPath: text, statusReplicasPath: text, labelSelectorPath: text }),
    }),
    additionalPrinterColumns: listOf(
      fields(
        { name: text, type: text, format: text, description: text, priority: { type: "integer" }, JSONPath: text },
        "name",
        "type",
        "JSONPath",
      ),
    ),
  },
  "group",
  "names",
);

export const CUSTOM_SCHEMAS: Record<string, Schema> = {
  CustomResourceDefinition: fields({ ...HEAD, spec: SPEC, status: anyObject }, "metadata", "spec"),
  CustomObject: { ...fields(HEAD, "apiVersion", "kind", "metadata"), additionalProperties: true },
};

/** The server gives every kind the same handlers, so the verbs and parameters are those of a kind in the document. */
function pathsOf(kind: { group: string; version: string; kind: string }, collection: string, schema: string) {
  const model = "/apis/storage.k8s.io/v1/storageclasses";
  const adapted = (verb: string, operation: Operation): Operation => ({
    // pkg/apiserver/customresource_handler.go takes no strategic merge patch.
    consumes: operation.consumes?.filter((type) => schema !== "CustomObject" || !type.includes("strategic")),
    parameters: operation.parameters?.map((each) =>
      each.in === "body" && ["post", "put"].includes(verb) ? { ...each, schema: definition(schema) } : each,
    ),
    "x-kubernetes-group-version-kind": kind,
  });
  return ["", "/{name}"].map((end): [string, PathItem] => {
    const item = DOCUMENT.paths[model + end];
    const operations = VERBS.flatMap((verb) => (item[verb] ? [[verb, adapted(verb, item[verb])]] : []));
    return [collection + end, { parameters: item.parameters, ...Object.fromEntries(operations) }];
  });
}

/** 1.11 has this version alone. */
export const DEFINITION_PATHS = pathsOf(
  { group: "apiextensions.k8s.io", version: "v1beta1", kind: "CustomResourceDefinition" },
  "/apis/apiextensions.k8s.io/v1beta1/customresourcedefinitions",
  "CustomResourceDefinition",
);

/** The rules of pkg/apis/apiextensions/validation/validation.go that tie one field to another. */
export function definitionFaults({ metadata, spec }: CustomDefinition): string[] {
  const name = `${spec.names.plural}.${spec.group}`;
  return [
    ...(metadata.name === name ? [] : [`its name must be ${name}`]),
    ...(spec.version || spec.versions?.length ? [] : ["it has no version"]),
  ];
}

/** The paths that a server has once it has taken this definition. */
export function customPaths({ spec }: CustomDefinition): [string, PathItem][] {
  const { group, names, scope } = spec;
  const versions = spec.versions?.filter(({ served }) => served).map(({ name }) => name) ?? [String(spec.version)];
  const within = scope === "Cluster" ? "" : "/namespaces/{namespace}";
  return versions.flatMap((version) =>
    pathsOf({ group, version, kind: names.kind }, `/apis/${group}/${version}${within}/${names.plural}`, "CustomObject"),
  );
}
