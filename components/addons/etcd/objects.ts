import type { input } from "@pulumi/kubernetes/types";
import { CLUSTER, ETCD_GROUP, ETCD_NAMESPACE, type EtcdFacts, OPERATOR } from "../../../common/addons/etcd";
import { type KubeObject, namespace } from "../../../common/kube-object";
import { account, deployment, grant } from "../objects";

export const REPOSITORY = "quay.io/coreos/etcd";
/** Upstream chose this build for its resolver. */
export const BUSYBOX = "docker.io/library/busybox:1.28.0-glibc";

/** Adds a description for users who come across the object in the cluster. */
function described(metadata: KubeObject["metadata"], text: string): KubeObject["metadata"] {
  return { ...metadata, annotations: { "kubernetes.io/description": text } };
}

/** The CRD has no status subresource, since the operator writes the whole object. */
const definition: KubeObject = {
  apiVersion: "apiextensions.k8s.io/v1beta1",
  kind: "CustomResourceDefinition",
  metadata: described(
    { name: `etcdclusters.${ETCD_GROUP}` },
    "Goes with addons.etcd, and takes every EtcdCluster along.",
  ),
  spec: {
    group: ETCD_GROUP,
    version: "v1beta2",
    scope: "Namespaced",
    names: { kind: CLUSTER.kind, plural: "etcdclusters", shortNames: ["etcd"] },
  },
};

/** Members must find each other before they are ready. The operator's own Service asks for that in an outdated way. */
const peers: KubeObject = {
  apiVersion: "v1",
  kind: "Service",
  metadata: CLUSTER.metadata,
  spec: {
    clusterIP: "None",
    publishNotReadyAddresses: true,
    selector: { app: "etcd", etcd_cluster: CLUSTER.metadata.name },
    ports: [
      { name: "client", port: 2379 },
      { name: "peer", port: 2380 },
    ],
  },
};

function operator(image: string): KubeObject {
  const container: input.core.v1.Container = {
    name: OPERATOR,
    image,
    // A CRD of its own making would need rights in the whole cluster, and would outlive it.
    command: [OPERATOR, "-create-crd=false"],
    env: [
      { name: "MY_POD_NAMESPACE", valueFrom: { fieldRef: { fieldPath: "metadata.namespace" } } },
      { name: "MY_POD_NAME", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } },
    ],
    readinessProbe: { httpGet: { path: "/readyz", port: 8080 }, periodSeconds: 5 },
  };
  return deployment(OPERATOR, ETCD_NAMESPACE, { serviceAccountName: OPERATOR, containers: [container] });
}

export function stages({ size, version, operatorImage }: EtcdFacts): KubeObject[][] {
  const user = account(OPERATOR, ETCD_NAMESPACE);
  const rights = grant("Role", OPERATOR, user, [
    { apiGroups: [ETCD_GROUP], resources: ["etcdclusters"], verbs: ["*"] },
    { apiGroups: [""], resources: ["pods", "services", "endpoints", "persistentvolumeclaims", "events"], verbs: ["*"] },
    // For a user's own cluster with TLS.
    { apiGroups: [""], resources: ["secrets"], verbs: ["get"] },
  ]);
  const metadata = described(CLUSTER.metadata, "Its members and their data do not outlive a restart of the VMs.");
  return [
    [namespace(ETCD_NAMESPACE)],
    [user, ...rights],
    [definition],
    [operator(operatorImage), peers],
    [{ ...CLUSTER, metadata, spec: { size, version, repository: REPOSITORY, pod: { busyboxImage: BUSYBOX } } }],
  ];
}
