/**
 * A stack takes its config from its pack. So for as long as the lab stands, the home folder keeps the pack's description,
 * and the file may go. `stack` is the project's name with the stack's.
 */
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../digest";
import { readJson, writeJson } from "../json";
import { homePath } from "../paths";
import type { Pack } from "./format";

function folderOf(stack: string): string {
  return homePath("packs", stack);
}

export function keptPacks(stack: string): Pack[] {
  const folder = folderOf(stack);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
  return names.flatMap((name) => readJson<Pack>(join(folder, name)) ?? []);
}

export function keepPack(stack: string, pack: Pack): void {
  // A description has the installer's variables and files.
  mkdirSync(folderOf(stack), { recursive: true, mode: 0o700 });
  writeJson(join(folderOf(stack), `${digest(pack.source)}.json`), pack);
}

export function forgetPacks(stack: string): void {
  rmSync(folderOf(stack), { recursive: true, force: true });
}
