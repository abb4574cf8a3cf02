/** The logins beside the admin's. */
import { type ApiAccess, kubeconfig } from "./kubeconfig";

export interface PlannedUser {
  name: string;
  /** The project that the user is the admin of. */
  project?: string;
}

/** What is generated for one user. The password and its bcrypt hash are used only where the cluster has passwords. */
export interface UserSecrets {
  password: string;
  hash: string;
  certificate: string;
  key: string;
}

/** What a user is handed. */
export interface UserLogin {
  project?: string;
  password?: string;
  kubeconfig: string;
}

/** The logins by name. `cluster` is the lab's name in a kubeconfig. */
export function userLogins(
  cluster: string,
  { api, users, hasPasswords }: { api: ApiAccess; users: PlannedUser[]; hasPasswords: boolean },
  secrets: Record<string, UserSecrets>,
): Record<string, UserLogin> {
  const logins = users.flatMap(({ name, project }): [string, UserLogin][] => {
    const own = secrets[name];
    if (!own) return [];
    // A remote lab's tunnel is on this host alone, and in a kubeconfig it would override the user's HTTPS_PROXY.
    const access = { server: api.server, ca: api.ca, certificate: own.certificate, key: own.key };
    const login = { ...(project && { project }), ...(hasPasswords && { password: own.password }) };
    return [[name, { ...login, kubeconfig: kubeconfig(cluster, name, access, project) }]];
  });
  return Object.fromEntries(logins);
}
