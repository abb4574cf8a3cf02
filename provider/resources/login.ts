import { randomId } from "../../common/ids";
import type { Inputs } from "../../common/resources";
import type { Context, Handler } from "../handler";
import { whileProgressing, withProgress } from "../host/wait";
import { logIn, requireClusterAdmin } from "../kube/api";

export function tellSummary(summary: string, context: Context): void {
  // `lab up` ends with the summary itself, also when nothing has changed.
  if (!process.env.OKD_LAB_OWN_SUMMARY) context.tell(summary);
}

/** The proof that the admin user gets in, in each way that the cluster offers, and is a cluster-admin. */
export const login: Handler<Inputs["Login"]> = {
  replacedBy: ["install"],
  updatedBy: ["api", "user", "login"],

  async create({ api, user, login, summary, servicesFollow }, context) {
    const prove = async (): Promise<void> => {
      await requireClusterAdmin(api);
      if (login) await requireClusterAdmin(await logIn(api, login.path, user, login.password));
    };
    await withProgress(
      context.progress,
      () => `Logging in as ${user}`,
      () => whileProgressing(300, prove),
    );
    if (!servicesFollow) tellSummary(summary, context);
    return { id: randomId() };
  },
};
