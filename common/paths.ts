import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { pidNamespace, processName } from "./processes";

function userFolder(own: string, xdg: string, fallback: string): string {
  return resolve(process.env[own] || join(process.env[xdg] || join(homedir(), fallback), "okd-lab"));
}

/** What cannot be fetched again: state, passphrase and the private hypervisor. */
export function homePath(...parts: string[]): string {
  return join(userFolder("OKD_LAB_HOME", "XDG_DATA_HOME", ".local/share"), ...parts);
}

/** What can be fetched or built again. It outlives `destroy`. */
export function cachePath(...parts: string[]): string {
  return join(userFolder("OKD_LAB_CACHE", "XDG_CACHE_HOME", ".cache"), ...parts);
}

export const PACKAGE_ROOT = resolve(__dirname, "..");

/** Lends a folder that only this user can read. */
export async function withScratch<T>(use: (folder: string) => Promise<T>, parent: string = tmpdir()): Promise<T> {
  await mkdir(parent, { recursive: true });
  const folder = await mkdtemp(join(parent, `okd-lab-${pidNamespace()}-${process.pid}-`));
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Removes the folders that killed processes could not give back. One may hold an SSH key, or half a build. */
export async function sweepScratch(parents: string[] = [tmpdir(), cachePath()]): Promise<void> {
  for (const parent of parents) {
    for (const name of await readdir(parent).catch(() => [])) {
      const [, namespace, pid] = /^okd-lab-(\d+)-(\d+)-\w{6}$/.exec(name) ?? [];
      if (namespace !== pidNamespace() || processName(Number(pid))) continue;
      // Another user's folder stays.
      await rm(join(parent, name), { recursive: true, force: true }).catch(() => undefined);
    }
  }
}

/** The nearest folder, from this one up, that has the entry. */
export function findUp(folder: string, entry: string): string | undefined {
  if (existsSync(join(folder, entry))) return folder;
  return dirname(folder) === folder ? undefined : findUp(dirname(folder), entry);
}
