/** From the key `users` to the list of users, and what is wrong with it. */
import type { Problem } from "../../common/errors";
import type { PlannedUser } from "../../common/users";
import { NAMESPACE_NAME } from "../config/manifest-settings";
import type { Plan } from "../config/plan";
import { MOST_USERS, userName } from "../config/user-settings";

/** The namespaces of the clusters, of their optional parts and of our add-ons. */
const RESERVED =
  /^(default|management-infra|(openshift|kube|kubesphere|okd-lab)(-.*)?|lab-registry|nfs-provisioner|etcd-operators)$/;

/** The users of one entry. Numbers have two digits whatever the count, so that a higher count renames nobody. */
export function usersOfEntry(plan: Plan, entry: string): PlannedUser[] {
  const { count, project } = plan.users[entry] ?? { count: 0, project: false };
  const numbered = Array.from({ length: count ?? 0 }, (_, index) => entry + String(index + 1).padStart(2, "0"));
  return (count === undefined ? [entry] : numbered).map((name) => ({
    name,
    ...(project && { project: name.toLowerCase().replace(/[^a-z0-9]/g, "-") }),
  }));
}

export function usersOf(plan: Plan): PlannedUser[] {
  return Object.keys(plan.users)
    .sort()
    .flatMap((entry) => usersOfEntry(plan, entry));
}

/** `owners` has the user of each name and each project so far. */
function userProblem(plan: Plan, { name, project }: PlannedUser, owners: Map<string, string>): string | undefined {
  if (userName.safeParse(name).data !== name) {
    return "is not a usable user name. Use up to 63 letters, digits and . _ @ -, with a letter or a digit first.";
  }
  if (name === plan.adminUser) return `gives the name ${name}, which is the admin's. Choose another.`;
  if (owners.has(`user ${name}`))
    return `gives the name ${name}, which another entry or an htpasswd variable gives too. Rename one.`;
  if (!project) return undefined;
  const advice = "Choose another name, or set project: false.";
  if (!NAMESPACE_NAME.test(project)) return `must end in a letter or a digit to name a project. ${advice}`;
  if (RESERVED.test(project)) return `would get the project ${project}, which is the cluster's own. ${advice}`;
  const owner = owners.get(`project ${project}`);
  return owner && `would get the project ${project}, which is that of ${owner}. ${advice}`;
}

/** `fromInventory` are the names that the user's inventory variables put into the password file. */
export function userProblems(plan: Plan, fromInventory: string[]): Problem[] {
  const total = Object.values(plan.users).reduce((sum, { count = 1 }) => sum + count, 0);
  if (total > MOST_USERS) {
    return [{ key: "users", message: `has ${total} users, over the limit of ${MOST_USERS}. Remove some.` }];
  }
  const owners = new Map(fromInventory.map((name) => [`user ${name}`, name]));
  return Object.keys(plan.users).flatMap((entry) => {
    for (const user of usersOfEntry(plan, entry)) {
      const message = userProblem(plan, user, owners);
      if (message) return [{ key: `users.${entry}`, message }];
      owners.set(`user ${user.name}`, user.name).set(`project ${user.project}`, user.name);
    }
    return [];
  });
}
