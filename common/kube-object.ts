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

/** The path of all objects of its kind in its namespace. */
export function kindPath({ apiVersion, kind, metadata: { namespace } }: Named): string {
  const root = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
  return `${root}${namespace ? `/namespaces/${namespace}` : ""}/${kind.toLowerCase().replace(/s$/, "se")}s`;
}

export function pathOf(object: Named): string {
  return `${kindPath(object)}/${object.metadata.name}`;
}

/** OKD would otherwise keep its pods to the compute nodes. */
export function namespace(name: string): KubeObject {
  return { apiVersion: "v1", kind: "Namespace", metadata: { name, annotations: { "openshift.io/node-selector": "" } } };
}
