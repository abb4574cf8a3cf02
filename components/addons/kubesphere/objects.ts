import type { input } from "@pulumi/kubernetes/types";
import { INSTALLER, INSTALLER_APP, SYSTEM, TILLER_NAMESPACE } from "../../../common/addons/kubesphere";
import { type KubeObject, namespace } from "../../../common/kube-object";
import { account, deployment, grant, type Pod } from "../objects";
import { installerConfig } from "./config";
import { imageFrom, INSTALLER_IMAGE, type Settings, TILLER_IMAGE } from "./images";

/** The installer binds cluster-admin and Tiller applies any chart, so a shorter list would hold neither back. */
const EVERYTHING = [{ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }];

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
