/** Without root, the images are built in a user namespace, which needs a range of user ids for the account. */
import { existsSync, readFileSync } from "node:fs";
import { userInfo } from "node:os";

/** Undefined if the account has its ranges, or if these programs build no image. LDAP accounts have no range. */
export function idRangeProblem(programs: string[]): string | undefined {
  if (!programs.includes("newuidmap") || process.getuid?.() === 0) return undefined;
  const { username, uid } = userInfo();
  const hasRange = (file: string): boolean => {
    const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n") : [];
    return lines.some((line) => line.startsWith(`${username}:`) || line.startsWith(`${uid}:`));
  };
  const lacking = ["/etc/subuid", "/etc/subgid"].filter((file) => !hasRange(file));
  if (!lacking.length) return undefined;
  return (
    `Building the images needs a range of ids for your account in ${lacking.join(" and ")}. ` +
    `As root, add a line with a range that no one has yet, such as ${username}:900000:65536`
  );
}
