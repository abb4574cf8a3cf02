import { CLUSTER, ETCD_NAMESPACE, type EtcdFacts } from "../../../common/addons/etcd";
import { publishedImage } from "../../../common/images";
import type { Addon } from "../addon";
import { BUSYBOX, REPOSITORY, stages } from "./objects";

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
