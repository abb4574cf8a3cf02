/** Judges recorded requests by OKD 3.11's API: their path, verb, query parameters and body. */
import { bodyFaults } from "./bodies";
import { customPaths, DEFINITION_PATHS, definitionFaults } from "./custom-resources";
import { BESIDE_THE_API, DOCUMENT, type Operation, type Parameter, type PathItem, VERBS } from "./document";

export interface Recorded {
  method: string;
  /** The path with its query. */
  url: string;
  contentType?: string;
  body?: string;
}

const QUERY_VALUES: Record<string, RegExp> = { integer: /^-?\d+$/, boolean: /^(true|false)$/, string: /^/ };
const MERGE_PATCH = "application/merge-patch+json";

function patternOf(template: string): RegExp {
  const literal = template.replace(/\/$/, "").replaceAll(".", "\\.");
  return new RegExp(`^${literal.replace("{path}", ".+").replace(/\{\w+\}/g, "[^/]+")}/?$`);
}

function queryFaults(query: URLSearchParams, parameters: Parameter[]): string[] {
  return [...query].flatMap(([name, value]) => {
    const known = parameters.find((each) => each.in === "query" && each.name === name);
    if (!known) return `the parameter ${name} is unknown`;
    return QUERY_VALUES[String(known.type)].test(value)
      ? []
      : `the parameter ${name} must be of the type ${known.type}`;
  });
}

function kindFaults(body: { apiVersion?: string; kind?: string }, operation: Operation): string[] {
  const { group, version, kind } = operation["x-kubernetes-group-version-kind"] ?? {};
  const wanted = { apiVersion: group ? `${group}/${version}` : version, kind };
  return (["apiVersion", "kind"] as const).flatMap((key) =>
    (body[key] ?? wanted[key]) === wanted[key] ? [] : `its ${key} must be ${wanted[key]}`,
  );
}

function contentFaults({ method, contentType = "", body }: Recorded, operation: Operation, item: PathItem): string[] {
  const schemaOf = (each?: Operation) => each?.parameters?.find((parameter) => parameter.in === "body")?.schema;
  // A patch has the fields of the object that a PUT takes.
  const schema = schemaOf(method === "PATCH" ? item.put : operation);
  // What goes through a proxy path is for the pod behind it.
  if (!schema) return body && method === "GET" ? ["it takes no body"] : [];
  // The document calls a DELETE's options required, but the server reads them only if there are any:
  // pkg/endpoints/handlers/delete.go of kubernetes/apiserver, at the tag kubernetes-1.11.0.
  if (!body) return method === "DELETE" ? [] : ["it needs a body"];
  if (!operation.consumes?.some((type) => type === "*/*" || type === contentType))
    return [`it takes no ${contentType}`];
  if (method === "PATCH" && contentType !== MERGE_PATCH) return ["only a merge patch can be judged"];
  const parsed = JSON.parse(body);
  const faults = bodyFaults(parsed, schema, method === "PATCH" ? "patch" : "whole");
  return method === "DELETE" ? faults : [...faults, ...kindFaults(parsed, operation)];
}

/** One line for each fault. The requests are in their order, so a custom object needs its definition to come first. */
export function faultsIn(requests: Recorded[]): string[] {
  const routes: { pattern: RegExp; variables: number; item: PathItem }[] = [];
  const serve = (paths: [string, PathItem][]) => {
    for (const [path, item] of paths)
      routes.push({ pattern: patternOf(path), variables: path.split("{").length, item });
    // A fixed word in a path wins over a variable.
    routes.sort((a, b) => a.variables - b.variables);
  };
  serve([...Object.entries({ ...DOCUMENT.paths, ...BESIDE_THE_API }), ...DEFINITION_PATHS]);

  const judge = (request: Recorded): string[] => {
    const { pathname, searchParams } = new URL(request.url, "https://master");
    const item = routes.find(({ pattern }) => pattern.test(pathname))?.item;
    if (!item) return ["the path is unknown"];
    const verb = VERBS.find((each) => each === request.method.toLowerCase());
    const operation = verb && item[verb];
    if (!operation) return ["the path does not take this verb"];
    const faults = [
      ...queryFaults(searchParams, [...(item.parameters ?? []), ...(operation.parameters ?? [])]),
      ...contentFaults(request, operation, item),
    ];
    if (faults.length || verb !== "post" || !pathname.endsWith("/customresourcedefinitions")) return faults;
    const definition = JSON.parse(String(request.body));
    serve(customPaths(definition));
    return definitionFaults(definition);
  };
  return [...new Set(requests.flatMap((each) => judge(each).map((fault) => `${each.method} ${each.url}: ${fault}`)))];
}

/** The areas of which the record has nothing. A contract over nothing would pass. */
export function silentAreas(record: { area: string }[], areas: string[]): string[] {
  return areas.filter((area) => !record.some((request) => request.area === area));
}
