/** What the etcd add-on's objects and its prover both know. */

export const ETCD_NAMESPACE = "etcd-operators";

export const OPERATOR = "etcd-operator";

export const ETCD_GROUP = "etcd.database.coreos.com";

export const CLUSTER = {
  apiVersion: `${ETCD_GROUP}/v1beta2`,
  kind: "EtcdCluster",
  metadata: { name: "example-etcd-cluster", namespace: ETCD_NAMESPACE },
};

export interface EtcdFacts {
  size: number;
  version: string;
  operatorImage: string;
}
