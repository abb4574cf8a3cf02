/** The order in which objects are made, so that each finds what it needs. They are removed in the reverse order. */
import type { KubeObject } from "../../common/kube-object";

const STAGES = [
  "Namespace Project CustomResourceDefinition PriorityClass StorageClass SecurityContextConstraints PodSecurityPolicy",
  "ResourceQuota LimitRange ServiceAccount Role ClusterRole PersistentVolume NetworkPolicy",
  "Secret ConfigMap PersistentVolumeClaim RoleBinding ClusterRoleBinding ImageStream Service",
  // Workloads, routes and custom objects go here, side by side, since any of them may wait for another.
  "*",
  // These send the API's requests to a workload, which must run by then.
  "APIService MutatingWebhookConfiguration ValidatingWebhookConfiguration",
].map((kinds) => kinds.split(" "));

export function stageOf({ kind }: KubeObject): number {
  const stageWith = (word: string): number => STAGES.findIndex((kinds) => kinds.includes(word));
  return stageWith(kind) < 0 ? stageWith("*") : stageWith(kind);
}

/** Objects of two namespaces do not wait for each other. */
export function mustPrecede(earlier: KubeObject, later: KubeObject): boolean {
  const [first, second] = [earlier, later].map(({ metadata }) => metadata.namespace);
  return (!first || !second || first === second) && stageOf(earlier) < stageOf(later);
}
