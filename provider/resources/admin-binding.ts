import { type Named, pathOf } from "../../common/kube-object";
import type { Inputs } from "../../common/resources";
import { atCreationOnly, type Handler } from "../handler";
import { whileProgressing } from "../host/wait";
import { ApiError, json } from "../kube/api";
import { create, remove } from "../kube/objects";

const RBAC = "rbac.authorization.k8s.io";
const BINDING: Named = { apiVersion: `${RBAC}/v1`, kind: "ClusterRoleBinding", metadata: { name: "okd-lab-admin" } };

async function isBound({ api, user }: Inputs["AdminBinding"]): Promise<boolean> {
  try {
    const { subjects } = await json<{ subjects?: { name: string }[] }>(api, pathOf(BINDING));
    return subjects?.some(({ name }) => name === user) ?? false;
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return false;
    throw error;
  }
}

/**
 * The binding that is the admin user's only source of rights. It is not left to Pulumi's Kubernetes provider, whose
 * refresh fails while the API is down, and would then keep `up --refresh` from bringing a deleted master back.
 */
export const adminBinding: Handler<Inputs["AdminBinding"]> = {
  onChange: { install: "update", user: "update", ...atCreationOnly("api", "power") },

  async inspect(inputs) {
    // The ControlPlane resource reports an API that does not answer.
    if (await isBound(inputs).catch(() => true)) return undefined;
    return `${inputs.user} is not bound to cluster-admin, so up makes the binding again.`;
  },

  async create({ api, user }) {
    const roleRef = { apiGroup: RBAC, kind: "ClusterRole", name: "cluster-admin" };
    await whileProgressing(300, async () => {
      // The role of a binding cannot be changed, so one that exists makes way.
      await remove(api, pathOf(BINDING));
      await create(api, { ...BINDING, roleRef, subjects: [{ apiGroup: RBAC, kind: "User", name: user }] });
    });
  },

  delete: (_id, { api }) => remove(api, pathOf(BINDING)),
};
