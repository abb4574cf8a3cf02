/** Takes away what the installer has made, which deleting the installer does not. */
import type { apiextensions, meta } from "@pulumi/kubernetes/types/output";
import { INSTALLER, INSTALLER_APP, MONITORING, SYSTEM } from "../../../common/addons/kubesphere";
import { LabError } from "../../../common/errors";
import type { ApiAccess } from "../../../common/kubeconfig";
import { eventually, type Progress } from "../../host/wait";
import { call } from "../../kube/api";
import { find, list, patch, remove } from "../../kube/objects";
import { RECORDS } from "./helm";

type Stored = { metadata: meta.v1.ObjectMeta };

const NAMESPACES = "/api/v1/namespaces";
const DEPLOYMENTS = `/apis/apps/v1/namespaces/${SYSTEM}/deployments`;
const RBAC = "/apis/rbac.authorization.k8s.io/v1";
const DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const WORKSPACES = "/apis/tenant.kubesphere.io/v1alpha1/workspaces";

const OF_MONITORING = ["kube-state-metrics", "node-exporter", "prometheus-k8s", "prometheus-operator"].map(
  (name) => `kubesphere-${name}`,
);
/** The installer also applies `cluster-admin`, which is the cluster's own and must stay. */
const ROLES = [
  "cluster-regular",
  "ks-controller-manager-role",
  "system:kubesphere-router-clusterrole",
  "workspaces-manager",
];
const BINDINGS = [
  "ks-controller-manager-rolebinding",
  "kubesphere",
  "system:kubesphere-cluster-admin",
  "system:nginx-ingress-clusterrole-nisa-binding",
];
const OUTSIDE_ITS_NAMESPACES = [
  ...[...BINDINGS, ...OF_MONITORING].map((name) => `${RBAC}/clusterrolebindings/${name}`),
  ...[...ROLES, ...OF_MONITORING].map((name) => `${RBAC}/clusterroles/${name}`),
  ...["controller-manager", "scheduler"].map((name) => `${NAMESPACES}/kube-system/services/kube-${name}-headless`),
  ...["default", "kube-node-lease", "kube-public", "kube-system"].map(
    (name) => `${NAMESPACES}/${name}/secrets/qingcloud`,
  ),
];
const CRDS = Object.entries({
  "app.k8s.io": ["applications"],
  "devops.kubesphere.io": ["s2ibinaries", "s2ibuilders", "s2ibuildertemplates", "s2iruns"],
  "logging.kubesphere.io": ["fluentbits"],
  "monitoring.coreos.com": ["alertmanagers", "podmonitors", "prometheuses", "prometheusrules", "servicemonitors"],
  "networking.istio.io": ["destinationrules", "virtualservices"],
  "servicemesh.kubesphere.io": ["servicepolicies", "strategies"],
  "tenant.kubesphere.io": ["workspaces"],
}).flatMap(([group, plurals]) => plurals.map((plural) => `${plural}.${group}`));

/** Deletes one Deployment or all, and waits for the pod with this label to end. */
async function stop(api: ApiAccess, path: string, app: string): Promise<void> {
  await call(api, path, undefined, "DELETE");
  await eventually(300, async () => {
    if (!(await list(api, `${NAMESPACES}/${SYSTEM}/pods?labelSelector=app%3D${app}`)).length) return;
    throw new LabError(`The pod of ${app} in ${SYSTEM} does not stop. Check that its node is Ready.`);
  });
}

/**
 * KubeSphere's controller makes a workspace the owner of its namespaces, the user's included, which would be deleted
 * with it. It also puts on finalizers that nothing would take off any more.
 */
async function disown(api: ApiAccess, path: string): Promise<void> {
  for (const { metadata } of (await find<{ items: Stored[] }>(api, path))?.items ?? []) {
    const change = {
      resourceVersion: metadata.resourceVersion,
      finalizers: metadata.finalizers?.filter((name) => !/^finalizers\.(tenant\.)?kubesphere\.io/.test(name)),
      ownerReferences: metadata.ownerReferences?.filter(
        ({ apiVersion }) => !apiVersion.startsWith("tenant.kubesphere.io/"),
      ),
      labels: { "kubesphere.io/workspace": null },
    };
    await patch(api, `${path}/${metadata.name}`, { metadata: change });
  }
}

/** KubeSphere's claims in `kubesphere-system` go afterwards, with that namespace. */
export async function removeInstalled(api: ApiAccess, progress: Progress): Promise<void> {
  progress("Stopping KubeSphere's installer, and then its core");
  await stop(api, `${DEPLOYMENTS}/${INSTALLER}`, INSTALLER_APP);
  await stop(api, DEPLOYMENTS, "ks-controller-manager");
  // Again on a conflict, since a list of finalizers is replaced as a whole.
  for (const path of [NAMESPACES, WORKSPACES]) await eventually(30, () => disown(api, path));

  progress("Removing KubeSphere's namespaces, roles and CRDs");
  // What is older than the add-on only shares a name with something of the installer's.
  const since = (await find<Stored>(api, `${NAMESPACES}/${SYSTEM}`))?.metadata.creationTimestamp ?? "";
  const ours = async <T extends Stored>(path: string): Promise<T | undefined> => {
    const found = await find<T>(api, path);
    return found && found.metadata.creationTimestamp >= since ? found : undefined;
  };
  await Promise.all([MONITORING, "kubesphere-controls-system"].map((name) => remove(api, `${NAMESPACES}/${name}`)));
  for (const path of [WORKSPACES, RECORDS]) await call(api, path, undefined, "DELETE");
  for (const path of OUTSIDE_ITS_NAMESPACES) if (await ours(path)) await remove(api, path);
  await Promise.all(
    CRDS.map(async (name) => {
      const { spec } = (await ours<apiextensions.v1.CustomResourceDefinition>(`${DEFINITIONS}/${name}`)) ?? {};
      if (!spec) return;
      const used = await list(api, `/apis/${spec.group}/${spec.versions[0]?.name}/${spec.names.plural}?limit=1`);
      if (used.length) progress(`The CRD ${name} stays, since it still has objects`);
      else await remove(api, `${DEFINITIONS}/${name}`);
    }),
  );
}
