import type { input } from "@pulumi/kubernetes/types";
import { stringify } from "yaml";
import { CONSOLE_PORT, INSTALLER, INSTALLER_APP, SYSTEM, TILLER_NAMESPACE } from "../../../common/addons/kubesphere";
import { type KubeObject, namespace } from "../../../common/kube-object";
import { account, deployment, grant, type Pod } from "../objects";
import { imageFrom, INSTALLER_IMAGE, type Settings, TILLER_IMAGE } from "./images";

/** The installer binds cluster-admin and Tiller applies any chart, so a shorter list would hold neither back. */
const EVERYTHING = [{ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }];

/** NFS enforces no size, and a claim this small fits any volume of the pool. */
const VOLUME = "1Gi";

/**
 * The installer has kubectl print the ConfigMap's data and drops each line with a square bracket. The first and the
 * last line share one with kubectl's own, so they must hold nothing. A top-level boolean or number crashes it, and an
 * empty `local_registry` spoils every image's name.
 */
function installerConfig(registry: string | undefined): string {
  const off = { enabled: false };
  const config = {
    ...(registry && { local_registry: new URL(registry).host }),
    persistence: { storageClass: "nfs" },
    etcd: { monitoring: false, endpointIps: "127.0.0.1", port: 2379, tlsEnable: true },
    common: {
      mysqlVolumeSize: VOLUME,
      minioVolumeSize: VOLUME,
      etcdVolumeSize: VOLUME,
      openldapVolumeSize: VOLUME,
      // The installer's own spelling.
      redisVolumSize: VOLUME,
    },
    console: { enableMultiLogin: false, port: CONSOLE_PORT },
    monitoring: { prometheusReplicas: 1, prometheusMemoryRequest: "400Mi", prometheusVolumeSize: VOLUME, grafana: off },
    // A template of the core names the prefix.
    logging: { ...off, elkPrefix: "logstash" },
    metrics_server: off,
    openpitrix: off,
    devops: off,
    servicemesh: off,
    notification: off,
    alerting: off,
  };
  // Its parser reads YAML 1.1, where more bare words are booleans or numbers.
  return `---\n${stringify(config, { aliasDuplicateObjects: false, defaultKeyType: "PLAIN", defaultStringType: "QUOTE_DOUBLE" })}`;
}

function tiller(image: string): KubeObject {
  const probe = (path: string): input.core.v1.Probe => ({ httpGet: { path, port: 44135 }, timeoutSeconds: 10 });
  const container: input.core.v1.Container = {
    name: "tiller",
    image,
    imagePullPolicy: "IfNotPresent",
    // Tiller has no login. On localhost only a port-forward reaches it, and the API server authorises that.
    command: ["/tiller", "--listen=localhost:44134"],
    env: [{ name: "TILLER_NAMESPACE", value: TILLER_NAMESPACE }],
    readinessProbe: probe("/readiness"),
    livenessProbe: { ...probe("/liveness"), initialDelaySeconds: 60 },
  };
  const pod = { serviceAccountName: "tiller", containers: [container] };
  return deployment("tiller-deploy", TILLER_NAMESPACE, pod, { app: "helm", name: "tiller" });
}

function installer(image: string): KubeObject {
  const common = { image, imagePullPolicy: "IfNotPresent" };
  // The installer asks for Tiller only once. When this wait runs out, it is left to say so itself.
  const wait = "for try in $(seq 60); do helm list && break; sleep 3; done";
  const pod: Pod = {
    serviceAccountName: INSTALLER,
    // Each run reports the cluster's version and size to this host. It has no switch for that, and ignores a failure.
    hostAliases: [{ ip: "127.0.0.1", hostnames: ["kubesphere.io"] }],
    initContainers: [{ name: "await-tiller", ...common, command: ["sh", "-c", wait] }],
    containers: [{ name: "installer", ...common }],
  };
  return deployment(INSTALLER, SYSTEM, pod, { app: INSTALLER_APP });
}

export function objects(settings: Settings): KubeObject[][] {
  const accounts = [account("tiller", TILLER_NAMESPACE), account(INSTALLER, SYSTEM)];
  const data = { "ks-config.yaml": installerConfig(settings.registry) };
  return [
    [namespace(SYSTEM)],
    [
      ...accounts.flatMap((each) => [each, ...grant("ClusterRole", each.metadata.name, each, EVERYTHING)]),
      { apiVersion: "v1", kind: "ConfigMap", metadata: { name: INSTALLER, namespace: SYSTEM }, data },
    ],
    [tiller(imageFrom(settings, TILLER_IMAGE).name), installer(imageFrom(settings, INSTALLER_IMAGE).name)],
  ];
}
