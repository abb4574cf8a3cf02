import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { digest } from "../../plan/digest";
import { withLock } from "../lock";
import { cachePath } from "../paths";

function folderFor(name: string, recipe: unknown): string {
  return cachePath("artefacts", `${name.toLowerCase().replace(/[^a-z0-9.]+/g, "-")}-${digest(recipe)}`);
}

export function isCached(name: string, recipe: unknown): boolean {
  const folder = folderFor(name, recipe);
  return existsSync(`${folder}.json`) && existsSync(folder);
}

/**
 * The folder made from this recipe, made now if need be. It counts only once its `.json` record is beside it,
 * so an interrupted or refused result is never taken for a finished one.
 */
export async function cached(name: string, recipe: unknown, make: (folder: string) => Promise<void>): Promise<string> {
  const folder = folderFor(name, recipe);
  const record = `${folder}.json`;
  if (isCached(name, recipe)) return folder;
  await withLock(cachePath("locks", basename(folder)), async () => {
    if (isCached(name, recipe)) return;
    const clear = (): Promise<unknown> =>
      Promise.all([folder, record].map((path) => rm(path, { recursive: true, force: true })));
    await clear();
    await mkdir(folder, { recursive: true });
    try {
      await make(folder);
    } catch (error) {
      await clear();
      throw error;
    }
    await writeFile(record, JSON.stringify({ name, recipe }));
  });
  return folder;
}
