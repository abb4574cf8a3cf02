/** Helm 2 installs a name only if it has no history, so a failed first install fails every later attempt too. */
import { INSTALLER, RELEASE, SYSTEM, TILLER_NAMESPACE } from "../../../common/addons/kubesphere";
import { LabError, messageOf } from "../../../common/errors";
import type { KubeObject } from "../../../common/kube-object";
import type { ApiAccess } from "../../../common/kubeconfig";
import { list, remove, runPod } from "../../kube/objects";

export const RECORDS = `/api/v1/namespaces/${TILLER_NAMESPACE}/configmaps?labelSelector=${encodeURIComponent(`OWNER=TILLER,NAME=${RELEASE}`)}`;

export interface Revision {
  version: number;
  status: string;
}

export async function history(api: ApiAccess): Promise<Revision[]> {
  return (await list<KubeObject>(api, RECORDS))
    .map(({ metadata: { labels } }) => ({ version: Number(labels?.VERSION), status: labels?.STATUS ?? "UNKNOWN" }))
    .sort((a, b) => a.version - b.version);
}

/** DELETED, DELETING and UNKNOWN overwrite whatever a revision was before, and a missing one may have been anything. */
export function neverDeployed(revisions: Revision[]): boolean {
  return revisions.every(
    ({ version, status }, index) => version === index + 1 && /^(FAILED|PENDING_INSTALL)$/.test(status),
  );
}

/** Purges the release with Helm itself, which also removes the objects that the failed install has made. */
export async function purge(api: ApiAccess, image: string): Promise<void> {
  const name = "helm-purge";
  const container = { image, imagePullPolicy: "IfNotPresent", command: ["helm", "delete", "--purge", RELEASE] };
  const clear = (): Promise<void> => remove(api, `/api/v1/namespaces/${SYSTEM}/pods/${name}`);
  await clear();
  try {
    await runPod(api, SYSTEM, name, container, { serviceAccountName: INSTALLER });
  } catch (error) {
    throw new LabError(
      `Could not purge the failed Helm release ${RELEASE}: ${messageOf(error)}\n` +
        `See Tiller's log: kubectl -n ${TILLER_NAMESPACE} logs deploy/tiller-deploy`,
    );
  } finally {
    await clear();
  }
}
