/** The users that an inventory lists for the password file. The lab stores them itself, and keeps them from the installer. */
import type { Problem } from "../../../common/errors";
import { isMap } from "../../../common/leaves";
import { isPlaceholder } from "../../config/encrypted";
import { installFilesOf } from "../../config/install-files";
import type { Plan } from "../../config/plan";
import { fileNameIn } from "../expressions";
import { variableProblem } from "../inventory";
import { hasPasswordFile, installerKeepsPasswords } from "./variables";

const USERS = "openshift_master_htpasswd_users";
const FILE = "openshift_master_htpasswd_file";

/** OKD 3.11 reads Apache's MD5, bcrypt and SHA-1, and neither crypt nor plain text. */
const READABLE_HASH = /^(\$apr1\$|\$2[aby]\$|\{SHA\})[\w./$+=]+$/;

interface InventoryUsers {
  hashes: Record<string, string>;
  problems: Problem[];
}

const NONE: InventoryUsers = { hashes: {}, problems: [] };

function refused(name: string, message: string): InventoryUsers {
  return { hashes: {}, problems: [variableProblem(name, message)] };
}

/** The rest of a sentence about an entry. It repeats neither the name nor the hash. */
function entryProblem(plan: Plan, user: string, hash: string): string | undefined {
  if (!/^[^\p{Cc}:/%]+$/u.test(user)) return "has a name that OKD refuses. Leave out : / and %.";
  if (user === plan.adminUser) {
    return "is the lab's own admin, whose password is adminPassword. Remove it, or set adminUser to another name.";
  }
  if (READABLE_HASH.test(hash) || isPlaceholder(hash)) return undefined;
  return "has no hash that OKD reads, which are $apr1$, bcrypt and {SHA}. Make one with: htpasswd -nB NAME";
}

function fromVariable(plan: Plan, given: unknown): InventoryUsers {
  if (!isMap(given)) return refused(USERS, "must be a map from each user's name to a password's hash.");
  const entries = Object.entries(given).map(([user, hash]) => [user, String(hash).trim()] as const);
  const problems = entries.flatMap(([user, hash]) => {
    const message = entryProblem(plan, user, hash);
    return message ? [variableProblem(`${USERS}.${user}`, message)] : [];
  });
  return { hashes: Object.fromEntries(entries), problems };
}

function fromFile(plan: Plan, path: string): InventoryUsers {
  const name = fileNameIn(plan, FILE, path);
  if (name === undefined) {
    const advice = `Add it to install.files, and set this variable in install.expressions to "{{ inventory_dir }}/NAME".`;
    return refused(FILE, `names a file that the lab must read itself. ${advice}`);
  }
  // A file that is missing is a problem of its own.
  const lines = new TextDecoder().decode(installFilesOf(plan).files.get(name)).split(/\r\n?|\n/);
  const hashes = new Map<string, string>();
  for (const [index, line] of lines.map((each) => each.trim()).entries()) {
    if (!line || line.startsWith("#")) continue;
    const [user = "", hash] = line.split(":");
    const message = hash === undefined ? "is not NAME:HASH in UTF-8." : entryProblem(plan, user, hash);
    if (message) return refused(FILE, `names a file whose line ${index + 1} ${message}`);
    hashes.set(user, hash ?? "");
  }
  return { hashes: Object.fromEntries(hashes), problems: [] };
}

export function inventoryUsers(plan: Plan): InventoryUsers {
  const { [USERS]: users, [FILE]: file } = plan.install.variables;
  // As in the installer, the variable wins over the file.
  const given = users ?? file;
  if (!given || isPlaceholder(given) || installerKeepsPasswords(plan)) return NONE;
  const found = users ? fromVariable(plan, users) : fromFile(plan, String(file));
  if (hasPasswordFile(plan) || !Object.keys(found.hashes).length) return found;
  const advice = "Add one of the kind HTPasswdPasswordIdentityProvider, or remove this variable.";
  return refused(users ? USERS : FILE, `is read by none of openshift_master_identity_providers. ${advice}`);
}
