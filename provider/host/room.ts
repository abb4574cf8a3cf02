/** Free disk on this host. */
import { existsSync, statfsSync } from "node:fs";
import { dirname } from "node:path";
import { LabError } from "../../common/errors";

/** The path need not exist yet. */
export function freeBytesAt(path: string): number {
  if (!existsSync(path)) return freeBytesAt(dirname(path));
  const { bavail, bsize } = statfsSync(path);
  return bavail * bsize;
}

/** `work` starts a sentence, and `otherwise` continues "Free some, or ...". */
export function requireRoom(folder: string, bytes: number, work: string, otherwise: string): void {
  const free = freeBytesAt(folder);
  if (free >= bytes) return;
  const mib = (amount: number): string => `${Math.ceil(amount / 2 ** 20)} MiB`;
  throw new LabError(
    `${work} needs ${mib(bytes)} in ${folder}, where ${mib(free)} is free. Free some, or ${otherwise}.`,
  );
}
