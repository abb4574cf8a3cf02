import type { input } from "@pulumi/kubernetes/types";
import { CLUSTER, ETCD_GROUP, ETCD_NAMESPACE, type EtcdFacts, OPERATOR } from "../../../common/addons/etcd";
import { publishedImage } from "../../../common/images";
import { type KubeObject, namespace } from "../../../common/kube-object";
import type { Addon } from "../addon";
import { account, deployment, grant } from "../objects";

const REPOSITORY = "quay.io/coreos/etcd";
/** Upstream chose this build for its resolver. */
const BUSYBOX = "docker.io/library/busybox:1.28.0-glibc";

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

export const etcd: Addon<"etcd", EtcdFacts> = {
  holds: {
    proof: {
      losses: ["the etcd add-on loses all its keys, and every EtcdCluster is deleted"],
      whenNodesStop: "the etcd add-on loses all its keys if half its members or more are on",
    },
  },

  problems(_settings, { plan }) {
    if (plan.distribution === "okd" || plan.kubernetesVersion === "1.17") return [];
    const message =
      "needs OKD or Kubernetes 1.17: the operator was archived in 2020, and its kind of CRD ended with 1.21. " +
      'Set kubernetesVersion: "1.17" in a new lab, or turn the add-on off.';
    return [{ key: "addons.etcd", message }];
  },

  parts({ size, version, operatorVersion }, { plan }) {
    const facts = { size, version, operatorImage: `quay.io/coreos/etcd-operator:v${operatorVersion}` };
    const names = [facts.operatorImage, `${REPOSITORY}:v${version}`, BUSYBOX];
    return {
      images: () => names.map((name) => publishedImage(name, plan.sources.images)),
      steps: [],
      objects: stages(facts),
      facts,
      outputs: { etcd: `http://${CLUSTER.metadata.name}-client.${ETCD_NAMESPACE}.svc:2379` },
    };
  },
};
