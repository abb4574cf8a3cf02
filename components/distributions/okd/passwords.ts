/** The password file that each master has. The lab keeps it itself, since the installer would empty it at every run. */
import { withVariables } from "../../../common/shell";
import type { Plan } from "../../config/plan";
import type { Passwords } from "../distribution";
import { readText } from "../files";
import { inventoryUsers } from "./inventory-users";
import { hasPasswordFile } from "./variables";

export const FILE = "/etc/origin/master/htpasswd";

/** OKD does not know $2b$, which differs from $2y$ in name only. */
function forOkd(hash: string): string {
  return hash.replace(/^\$2b\$/, () => "$2y$");
}

export function passwords(plan: Plan): Passwords | undefined {
  if (!hasPasswordFile(plan)) return undefined;
  return {
    storeAdmin: (user, hash) =>
      withVariables({ ADMIN: user, HASH: forOkd(hash), FILE }, readText(__dirname, "guest/htpasswd.sh")),
    store(set, hashes) {
      const ENTRIES = Object.entries(hashes).map(([user, hash]) => `${user}:${forOkd(hash)}`);
      return withVariables({ SET: set, ENTRIES, FILE }, readText(__dirname, "guest/password-set.sh"));
    },
    inventoryUsers: inventoryUsers(plan).hashes,
    loginPath: "/oauth/authorize?client_id=openshift-challenging-client&response_type=token",
  };
}
