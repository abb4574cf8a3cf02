/** A Kubernetes object, and its path in the API. */

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: {
    name: string;
    namespace?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
  };
  [field: string]: unknown;
}

export type Named = Pick<KubeObject, "apiVersion" | "kind" | "metadata">;

/** Names an object among all others, as in `shop/Deployment/web`. */
export function identityOf({ kind, metadata }: KubeObject): string {
  return [metadata.namespace, kind, metadata.name].filter(Boolean).join("/");
}

export function pluralOf(kind: string): string {
  const name = kind.toLowerCase();
  if (/(endpoints|constraints)$/.test(name)) return name;
  return `${name.replace(/s$/, "se").replace(/(?<![aeiou])y$/, "ie")}s`;
}

/** The path under which a version of an API group is served. */
export function apiPath(apiVersion: string): string {
  return apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
}

/** The path of all objects of its kind in its namespace. */
export function kindPath({ apiVersion, kind, metadata: { namespace } }: Named): string {
  return `${apiPath(apiVersion)}${namespace ? `/namespaces/${namespace}` : ""}/${pluralOf(kind)}`;
}

export function pathOf(object: Named): string {
  return `${kindPath(object)}/${encodeURIComponent(object.metadata.name)}`;
}

/** OKD would otherwise keep its pods to the compute nodes. */
export function namespace(name: string): KubeObject {
  return { apiVersion: "v1", kind: "Namespace", metadata: { name, annotations: { "openshift.io/node-selector": "" } } };
}
