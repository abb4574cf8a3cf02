/** OKD lets whoever has logged in with a password make new projects. A lab with `users` takes that right away. */
import type { ApiAccess } from "../../common/kubeconfig";
import { find, patch } from "./objects";

const BINDING = "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/self-provisioners";
const EVERYONE = { apiGroup: "rbac.authorization.k8s.io", kind: "Group", name: "system:authenticated:oauth" };
/** Unless this is false, the API server puts the binding back at its next start. */
const AUTO_UPDATE = "rbac.authorization.kubernetes.io/autoupdate";
/** It is on the binding while we have changed it. */
const MARK = "okd-lab/closed-for-users";

interface Binding {
  metadata: { annotations?: Record<string, string> };
  subjects?: { name: string }[];
}

/** A cluster that has no such binding is left as it is. */
export async function closeSelfProvisioning(api: ApiAccess): Promise<void> {
  const { subjects = [] } = (await find<Binding>(api, BINDING)) ?? {};
  const others = subjects.filter(({ name }) => name !== EVERYONE.name);
  if (others.length === subjects.length) return;
  await patch(api, BINDING, {
    metadata: { annotations: { [AUTO_UPDATE]: "false", [MARK]: "true" } },
    subjects: others,
  });
}

export async function reopenSelfProvisioning(api: ApiAccess): Promise<void> {
  const binding = await find<Binding>(api, BINDING);
  if (!binding?.metadata.annotations?.[MARK]) return;
  const others = (binding.subjects ?? []).filter(({ name }) => name !== EVERYONE.name);
  const metadata = { annotations: { [AUTO_UPDATE]: "true", [MARK]: null } };
  await patch(api, BINDING, { metadata, subjects: [...others, EVERYONE] });
}
