/** Lets a process tell others on this host what it is doing. A notice counts only for as long as its writer lives. */
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { randomId } from "../../common/ids";
import { readJson, writeJson } from "../../common/json";
import { tryLock } from "./lock";

export interface Notice<Content> {
  write(content: Content): void;
  remove(): void;
}

function lockOf(file: string): string {
  return file.replace(/\.json$/, ".lock");
}

function removeNotice(file: string): void {
  for (const each of [file, lockOf(file)]) rmSync(each, { force: true });
}

/** A reader holds a lock for a moment only, and a shared one, so that two readers do not take each other for the writer. */
function hasWriter(file: string): boolean {
  const release = tryLock(lockOf(file), "shared");
  release?.();
  return !release;
}

/** The notices whose writers live. It clears the others away. */
export function readNotices<Content>(folder: string): Content[] {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
  return names.flatMap((name) => {
    const file = join(folder, name);
    if (hasWriter(file)) return readJson<Content>(file) ?? [];
    removeNotice(file);
    return [];
  });
}

/** The notice shows from its first `write` on. */
export function openNotice<Content>(folder: string): Notice<Content> {
  readNotices(folder);
  const file = join(folder, `${randomId()}.json`);
  const release = tryLock(lockOf(file));
  return {
    write: (content) => writeJson(file, content),
    remove() {
      removeNotice(file);
      release?.();
    },
  };
}
