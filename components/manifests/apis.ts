/** Which API serves an object in a lab's cluster. */
import { distance } from "fastest-levenshtein";
import type { KubeObject } from "../../common/kube-object";
import { valueAt } from "../../common/leaves";
import { ManifestError } from "./documents";
import { CLUSTER_WIDE, SERVED } from "./served";

export type ClusterVersion = keyof typeof SERVED;

export interface Api {
  apiVersion: string;
  /** The other versions under which the cluster serves the same objects. */
  twins: string[];
  /** It is undefined for a kind that neither the cluster itself nor a manifest defines. */
  isNamespaced?: boolean;
}

const wordsOf = (text: string): string[] => text.split(/\s+/);
const groupOf = (apiVersion: string): string => apiVersion.split("/").slice(0, -1).join("/");

const CLUSTER_WIDE_KINDS = new Set(wordsOf(CLUSTER_WIDE));
const BUILT_IN_KINDS = new Set(Object.values(SERVED).flatMap<string>(Object.values).flatMap(wordsOf));
const BUILT_IN_GROUPS = new Set(Object.values(SERVED).flatMap(Object.keys).map(groupOf));

/** The kinds and versions that a CustomResourceDefinition defines, in its old form or its new one. */
function definedBy(definition: KubeObject): { kind: unknown; versions: string[]; isNamespaced: boolean } {
  const at = (...path: string[]): unknown => valueAt(definition.spec, path);
  const listed = Array.isArray(at("versions")) ? (at("versions") as unknown[]) : [];
  const names = [at("version"), ...listed.map((each) => valueAt(each, ["name"]))].filter(Boolean);
  const versions = [...new Set(names)].map((name) => `${at("group")}/${name}`);
  return { kind: at("names", "kind"), versions, isNamespaced: at("scope") !== "Cluster" };
}

export class ClusterApis {
  /** The API versions of each kind. */
  private readonly served = new Map<string, string[]>();

  /** `title` names the cluster in messages, and `definitions` are the manifests' own CustomResourceDefinitions. */
  constructor(
    version: ClusterVersion,
    private readonly title: string,
    private readonly definitions: KubeObject[],
  ) {
    for (const [apiVersion, kinds] of Object.entries(SERVED[version])) {
      for (const kind of wordsOf(kinds)) this.served.set(kind, [...(this.served.get(kind) ?? []), apiVersion]);
    }
  }

  /** Throws if the cluster is known to lack it. */
  of({ apiVersion: written, kind }: KubeObject): Api {
    const versions = this.served.get(kind) ?? [];
    // Before 3.6 OpenShift's own kinds had no group. `oc` still reads them so, and most Templates are written so.
    const ofOpenshift = versions.find((each) => groupOf(each).endsWith(".openshift.io"));
    const apiVersion = written === "v1" && !versions.includes("v1") ? (ofOpenshift ?? written) : written;
    const withTwins = (all: string[], isNamespaced: boolean): Api => ({
      apiVersion,
      twins: all.filter((each) => each !== apiVersion),
      isNamespaced,
    });
    if (versions.includes(apiVersion)) return withTwins(versions, !CLUSTER_WIDE_KINDS.has(kind));
    const defined = this.definitions
      .map(definedBy)
      .find((each) => each.kind === kind && each.versions.includes(apiVersion));
    if (defined) return withTwins(defined.versions, defined.isNamespaced);
    if (!BUILT_IN_GROUPS.has(groupOf(apiVersion))) return { apiVersion, twins: [] };
    throw new ManifestError(
      `has the kind ${kind} of ${written}, which ${this.title} lacks. ${this.advice(kind, versions)}`,
    );
  }

  private advice(kind: string, versions: string[]): string {
    const best = versions.find((each) => /\bv\d+$/.test(each) && !each.includes("openshift")) ?? versions[0];
    if (best) return `Write it for ${best}, whose fields may differ.`;
    if (BUILT_IN_KINDS.has(kind)) return "Remove it, or choose a distribution that has this kind.";
    const distanceTo = (other: string): number => distance(kind.toLowerCase(), other.toLowerCase());
    const [nearest = ""] = [...this.served.keys()].sort((a, b) => distanceTo(a) - distanceTo(b));
    return distanceTo(nearest) <= 2 ? `Did you mean the kind ${nearest}?` : "Check both, or remove the object.";
  }
}
