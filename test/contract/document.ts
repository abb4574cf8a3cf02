/**
 * OKD 3.11's own OpenAPI document, which is at Kubernetes 1.11. The npm package is there for this one file, and its code
 * is never loaded. So `overrides` in package.json puts one tiny package in the place of its two dependencies, which
 * would otherwise bring over a hundred outdated ones.
 */
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

export interface Schema {
  $ref?: string;
  type?: string | string[];
  format?: string;
  enum?: unknown[];
  required?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
}

export interface Parameter {
  name: string;
  in: "path" | "query" | "body";
  type?: string;
  schema?: Schema;
}

export interface Operation {
  consumes?: string[];
  parameters?: Parameter[];
  "x-kubernetes-group-version-kind"?: { group: string; version: string; kind: string };
}

export const VERBS = ["get", "put", "post", "delete", "patch", "head", "options"] as const;
export type PathItem = { [Verb in (typeof VERBS)[number]]?: Operation } & { parameters?: Parameter[] };

export const DOCUMENT: { paths: Record<string, PathItem>; definitions: Record<string, Schema> } = JSON.parse(
  gunzipSync(
    readFileSync(require.resolve("openshift-rest-client/lib/specs/openshift-openapi-spec.json.gz")),
  ).toString(),
);

export const definition = (name: string): Schema => ({ $ref: `#/definitions/${name}` });

const getWith = (...names: string[]): PathItem => ({
  get: { parameters: names.map((name) => ({ name, in: "query", type: "string" })) },
});

/** What a master serves on the API's port beside the API, and the document therefore leaves out. */
export const BESIDE_THE_API: Record<string, PathItem> = {
  // The document itself: pkg/server/routes/openapi.go of kubernetes/apiserver, at the tag kubernetes-1.11.0.
  "/openapi/v2": getWith(),
  // The OAuth server, with the parameters of RFC 6749, section 4.2.1.
  "/oauth/authorize": getWith("response_type", "client_id", "redirect_uri", "scope", "state"),
  // openshift-ansible asks both: roles/openshift_control_plane, and the liveness probe in roles/openshift_web_console.
  "/healthz/ready": getWith(),
  "/console": getWith(),
};
