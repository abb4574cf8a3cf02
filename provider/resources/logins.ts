import { hashSync } from "bcryptjs";
import { randomInt } from "node:crypto";
import type { ApiAccess } from "../../common/kubeconfig";
import type { Inputs } from "../../common/resources";
import type { UserSecrets } from "../../common/users";
import { atCreationOnly, type Context, type Handler } from "../handler";
import { withProgress } from "../host/wait";
import { clusterSigner } from "../kube/client-certificates";
import { find, remove } from "../kube/objects";
import { closeSelfProvisioning, reopenSelfProvisioning } from "../kube/self-provisioning";

type Generated = Record<string, UserSecrets>;
type Logins = Inputs["Logins"] & { generated?: Generated };

/** Students type these from paper, so no two characters look alike. Sixteen of them have over 70 bits. */
const PASSWORD_CHARACTERS = "abcdefghjkmnpqrstuvwxyz23456789";
const PASSWORD_LENGTH = 16;
/** This is what htpasswd uses. More rounds would add nothing to a password that cannot be guessed. */
const BCRYPT_COST = 5;
const OKD_USERS = "/apis/user.openshift.io/v1";

function newPassword(): string {
  return Array.from({ length: PASSWORD_LENGTH }, () => PASSWORD_CHARACTERS[randomInt(PASSWORD_CHARACTERS.length)]).join(
    "",
  );
}

/** OKD records a user at the first login. Removing that record ends the user's sessions. */
async function forget(api: ApiAccess, names: string[]): Promise<void> {
  for (const name of names) {
    const path = `${OKD_USERS}/users/${encodeURIComponent(name)}`;
    const user = await find<{ identities?: string[] | null }>(api, path);
    if (!user) continue;
    // An identity without its user would refuse a later user of that name, so the identities go first.
    for (const each of user.identities ?? []) await remove(api, `${OKD_USERS}/identities/${encodeURIComponent(each)}`);
    await remove(api, path);
  }
}

/** Users who stay keep all that was generated for them. */
async function follow(inputs: Logins, earlier: Generated, { progress }: Context): Promise<{ generated: Generated }> {
  const { api, master, caFolder, hasPasswords } = inputs;
  const names = new Set(inputs.users.map(({ name }) => name));
  const generated = Object.fromEntries(Object.entries(earlier).filter(([name]) => names.has(name)));
  const added = [...names].filter((name) => !Object.hasOwn(earlier, name));
  const removed = Object.keys(earlier).filter((name) => !names.has(name));
  await withProgress(progress, `Adding ${added.length} logins, and removing ${removed.length}`, async () => {
    if (hasPasswords) await closeSelfProvisioning(api).then(() => forget(api, removed));
    if (!added.length) return;
    const sign = await clusterSigner(master, caFolder);
    for (const name of added) {
      const password = newPassword();
      generated[name] = { password, hash: hashSync(password, BCRYPT_COST), ...(await sign(name)) };
    }
  });
  return { generated };
}

/** The passwords and the client certificates of the users beside the admin. */
export const logins: Handler<Logins> = {
  onChange: {
    install: "update",
    users: "update",
    hasPasswords: "update",
    ...atCreationOnly("api", "power", "master", "caFolder", "generated"),
  },
  secrets: ["generated"],

  create: async (inputs, context) => ({ outputs: await follow(inputs, {}, context) }),
  // A new install has a new CA, which has signed none of the earlier certificates.
  update: (_id, olds, news, context) => follow(news, (olds.install === news.install && olds.generated) || {}, context),

  async delete(_id, { api, hasPasswords, generated = {} }) {
    if (hasPasswords) await forget(api, Object.keys(generated)).then(() => reopenSelfProvisioning(api));
  },
};
