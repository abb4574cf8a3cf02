import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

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
  const folder = await mkdtemp(join(parent, "okd-lab-"));
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** The nearest folder, from this one up, that has the entry. */
export function above(folder: string, entry: string): string | undefined {
  if (existsSync(join(folder, entry))) return folder;
  return dirname(folder) === folder ? undefined : above(dirname(folder), entry);
}
