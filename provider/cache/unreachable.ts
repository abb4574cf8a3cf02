/**
 * Remembers the downloads that failed and that we can do without. Behind a firewall that drops packets each try takes
 * minutes, which not every command should spend again.
 */
import { statSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import type { RemoteFile } from "../../common/artefact";
import { digest } from "../../common/digest";
import { cachePath } from "../../common/paths";

const FOLDER = "failed-downloads";
const DAY_MILLISECONDS = 86_400_000;

function markOf({ url }: RemoteFile): string {
  return cachePath(FOLDER, digest(url));
}

export function failedToday(remote: RemoteFile): boolean {
  const mark = statSync(markOf(remote), { throwIfNoEntry: false });
  return mark !== undefined && Math.abs(Date.now() - mark.mtimeMs) < DAY_MILLISECONDS;
}

export async function rememberFailure(remote: RemoteFile): Promise<void> {
  await mkdir(cachePath(FOLDER), { recursive: true });
  await writeFile(markOf(remote), "");
}

/** For the commands whose job it is to fetch. */
export function forgetFailures(): Promise<void> {
  return rm(cachePath(FOLDER), { recursive: true, force: true });
}
