/** From a document to the objects in it, each in the form in which it is applied. */
import type { KubeObject } from "../../common/kube-object";
import { isMap, leavesOf, valueAt } from "../../common/leaves";
import { NAMESPACE_NAME } from "../config/manifest-settings";
import { type Located, ManifestError } from "./documents";
import { hasMarker } from "./generated";
import { processTemplate } from "./template";

/** What the cluster has written into an object that was saved with `get -o yaml`. Another cluster refuses some of it. */
const OF_THE_SOURCE = [
  ...["uid", "resourceVersion", "selfLink", "generation", "managedFields", "ownerReferences"],
  ...["creationTimestamp", "deletionTimestamp"],
];
/** The names of other kinds, such as roles and users, may have more signs. */
const WITH_DNS_NAMES =
  /^(Pod|Service(Account)?|Secret|ConfigMap|Namespace|Ingress|Deployment(Config)?|(Cron)?Job|\w+Set|PersistentVolume(Claim)?)$/;
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

export function isTemplate(content: unknown): content is Record<string, unknown> {
  return (
    isMap(content) && content.kind === "Template" && /^(template\.openshift\.io\/)?v1$/.test(String(content.apiVersion))
  );
}

/** A List's items take its place. */
export function withoutLists({ line, content, childLines }: Located): Located[] {
  if (!isMap(content) || !/List$/.test(String(content.kind)) || !("items" in content)) {
    return [{ line, content, childLines }];
  }
  const items: unknown[] = Array.isArray(content.items) ? content.items : [];
  return items.flatMap((item, index) =>
    withoutLists({ line: childLines[index] ?? line, content: item, childLines: [] }),
  );
}

/** A Template's objects take its place. */
export function withoutTemplate(located: Located, parameters: Record<string, string>, namespace: string): Located[] {
  const { line, content, childLines } = located;
  if (!isTemplate(content)) return [located];
  return processTemplate(content, parameters, namespace).map((object, index) => ({
    line: childLines[index] ?? line,
    content: object,
    childLines: [],
  }));
}

function identityProblem(content: unknown): string | undefined {
  if (!isMap(content) || (!content.apiVersion && !content.kind)) {
    return "is not a Kubernetes object, as it has no apiVersion and no kind. Correct it, or move it out of the manifests.";
  }
  if (content.kind === "Kustomization") return "is for Kustomize. Name the output of kubectl kustomize instead.";
  if (!/^([a-z0-9.-]+\/)?v\w+$/.test(String(content.apiVersion))) return "needs an apiVersion such as v1 or apps/v1.";
  if (!/^\w+$/.test(String(content.kind ?? ""))) return "needs a kind such as Deployment.";
  const { name, namespace } = isMap(content.metadata) ? content.metadata : { name: undefined, namespace: undefined };
  if (hasMarker(name) || hasMarker(namespace)) {
    return "has a generated parameter in its name, which must be known beforehand. Give that parameter a value.";
  }
  if (typeof name !== "string" || !/^[^\s/%]+$/.test(name) || /^\.+$|::/.test(name)) {
    return "needs a metadata.name that is text without spaces or slashes.";
  }
  if (WITH_DNS_NAMES.test(String(content.kind)) && !/^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/.test(name)) {
    return "needs a metadata.name of lower-case letters, digits, hyphens and dots, with a letter or a digit at each end.";
  }
  if (namespace && !(typeof namespace === "string" && NAMESPACE_NAME.test(namespace))) {
    return "needs a metadata.namespace of lower-case letters, digits and hyphens.";
  }
  return undefined;
}

/** YAML makes numbers and switches of unquoted values. Where the API wants text, its own error names no line. */
function unquotedField(object: KubeObject): string | undefined {
  const isText = (path: string): boolean =>
    /(^|\.)metadata\.(labels|annotations)\.|\.env\.\d+\.value$|[cC]ontainers\.\d+\.(args|command)\.\d+$/.test(path) ||
    (object.apiVersion === "v1" && /^(data|stringData)\./.test(path));
  const leaves = leavesOf(object).filter(({ value }) => typeof value === "number" || typeof value === "boolean");
  // A definition's schema has fields of these names with other meanings.
  return object.kind === "CustomResourceDefinition" ? undefined : leaves.map(({ path }) => path.join(".")).find(isText);
}

function without(map: object, keys: string[]): Record<string, unknown> {
  return Object.fromEntries(Object.entries(map).filter(([key, value]) => value !== null && !keys.includes(key)));
}

/** Throws unless the content is a whole object. */
export function asObject(content: unknown): KubeObject {
  const problem = identityProblem(content);
  if (problem) throw new ManifestError(problem);
  const given = content as KubeObject;
  const field = unquotedField(given);
  if (field)
    throw new ManifestError(`has a number or a switch as ${field}, where the API wants text. Put it in quotes.`);
  const metadata = without(given.metadata, OF_THE_SOURCE);
  if (isMap(metadata.annotations)) metadata.annotations = without(metadata.annotations, [LAST_APPLIED]);
  const object = { ...without(given, ["status"]), metadata } as KubeObject;
  // The source cluster has chosen these, and here they would lead to nothing.
  const wasSaved = "uid" in given.metadata || "resourceVersion" in given.metadata;
  if (wasSaved && isMap(object.spec)) {
    const isHeadless = valueAt(object.spec, ["clusterIP"]) === "None";
    if (object.kind === "Service" && !isHeadless) object.spec = without(object.spec, ["clusterIP", "clusterIPs"]);
    else if (object.kind === "PersistentVolumeClaim") return unbound(object, object.spec);
  }
  return object;
}

function unbound(claim: KubeObject, spec: object): KubeObject {
  const { annotations = {} } = claim.metadata;
  const ofBinding = Object.keys(annotations).filter((key) => /^pv\.kubernetes\.io\/|storage-provisioner$/.test(key));
  const metadata = { ...claim.metadata, annotations: without(annotations, ofBinding) as Record<string, string> };
  return { ...claim, metadata, spec: without(spec, ["volumeName"]) };
}
