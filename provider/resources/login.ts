import type { Inputs } from "../../common/resources";
import type { Handler } from "../handler";
import { whileProgressing, withProgress } from "../host/wait";
import { logIn, requireClusterAdmin } from "../kube/api";

/** Fails unless the admin user gets in, in each way that the cluster offers, and is a cluster-admin. */
export async function requireLogin({ api, user, login }: Inputs["Login"]): Promise<void> {
  await requireClusterAdmin(api);
  if (login) await requireClusterAdmin(await logIn(api, login.path, user, login.password));
}

/** The proof that the admin user's certificate and password work. */
export const login: Handler<Inputs["Login"]> = {
  onChange: { install: "replace", api: "update", user: "update", login: "update" },

  create: (inputs, { progress }) =>
    withProgress(progress, `Logging in as ${inputs.user}`, () => whileProgressing(300, () => requireLogin(inputs))),
};
