/** The Kubernetes objects that add-ons share, in forms that 1.11 and 1.34 both take. */
import type { input } from "@pulumi/kubernetes/types";
import type { KubeObject } from "../../common/kube-object";

export type Pod = input.core.v1.PodSpec;
type Labels = Record<string, string>;

const RBAC = "rbac.authorization.k8s.io";

export function account(name: string, namespace: string): KubeObject {
  return { apiVersion: "v1", kind: "ServiceAccount", metadata: { name, namespace } };
}

/** A role of this name with its binding to an account: in the account's namespace, or in the whole cluster. */
export function grant(
  kind: "Role" | "ClusterRole",
  name: string,
  to: KubeObject,
  rules: input.rbac.v1.PolicyRule[],
): KubeObject[] {
  const common = {
    apiVersion: `${RBAC}/v1`,
    metadata: { name, ...(kind === "Role" && { namespace: to.metadata.namespace }) },
  };
  const subjects = [{ kind: "ServiceAccount", name: to.metadata.name, namespace: to.metadata.namespace }];
  return [
    { ...common, kind, rules },
    { ...common, kind: `${kind}Binding`, roleRef: { apiGroup: RBAC, kind, name }, subjects },
  ];
}

/** The right to one of OKD's security context constraints. */
export function useScc(name: string): input.rbac.v1.PolicyRule {
  const resources = ["securitycontextconstraints"];
  return { apiGroups: ["security.openshift.io"], resources, resourceNames: [name], verbs: ["use"] };
}

/** A Deployment of one pod, which never runs two at once. */
export function deployment(name: string, namespace: string, pod: Pod, labels: Labels = { app: name }): KubeObject {
  const template = { metadata: { labels }, spec: pod };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, namespace },
    spec: { replicas: 1, strategy: { type: "Recreate" }, selector: { matchLabels: labels }, template },
  };
}
