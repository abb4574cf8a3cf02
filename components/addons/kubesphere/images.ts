import type { Image } from "../../../common/artefact";
import { fullImageName, publishedImage } from "../../../common/images";
import type { Plan } from "../../config/plan";

export type Settings = NonNullable<Plan["addons"]["kubesphere"]>;

export const INSTALLER_IMAGE = "kubesphere/ks-installer:v2.1.1";
export const TILLER_IMAGE = "ghcr.io/helm/tiller:v2.17.0";

/** All that a minimal install with one master starts. */
export const IMAGES = [
  INSTALLER_IMAGE,
  TILLER_IMAGE,
  "kubesphere/ks-account:v2.1.1",
  "kubesphere/ks-apigateway:v2.1.1",
  "kubesphere/ks-apiserver:v2.1.1",
  "kubesphere/ks-console:v2.1.1",
  "kubesphere/ks-controller-manager:v2.1.1",
  "kubesphere/kubectl:v1.0.0",
  "kubesphere/addon-resizer:1.8.4",
  "kubesphere/configmap-reload:v0.3.0",
  "kubesphere/kube-rbac-proxy:v0.4.1",
  "kubesphere/kube-state-metrics:v1.7.2",
  "kubesphere/node-exporter:ks-v0.16.0",
  "kubesphere/prometheus:v2.5.0",
  "kubesphere/prometheus-config-reloader:v0.34.0",
  "kubesphere/prometheus-operator:v0.34.0",
  "alpine:3.10.4",
  "mirrorgooglecontainers/defaultbackend-amd64:1.4",
  "osixia/openldap:1.3.0",
  "redis:5.0.5-alpine",
];

/** With `local_registry` the installer asks for that host in place of Docker Hub, so the nodes get it by that name. */
export function imageFrom({ registry, archive = "" }: Settings, published: string): Image {
  const name = fullImageName(published);
  if (!registry) return { name, from: { kind: "saved", path: archive }, setting: "addons.kubesphere.archive" };
  return {
    ...publishedImage(name, registry),
    name: name.replace(/^[^/]+/, new URL(registry).host),
    setting: "addons.kubesphere.registry",
  };
}
