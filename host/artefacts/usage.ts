/** Which entries of the cache a lab uses. A built lab leaves a note of them there, since its project may be anywhere. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import type { Artefact } from "../../plan/artefact";
import { digest } from "../../plan/digest";
import type { Needs } from "../../plan/needs";
import { cachePath } from "../paths";
import { artefactEntry } from ".";
import { entryName } from "./cache";
import { layerEntry } from "./layer";

export type Used = Pick<Needs, "artefacts" | "images" | "layer"> & Partial<Pick<Needs, "client">>;

/** What a lab reads once all has been built. */
export function entriesOf({ artefacts, images, layer, client }: Used): string[] {
  return [
    ...[...artefacts, ...(client ? [client] : [])].filter(({ kind }) => kind !== "local").map(artefactEntry),
    ...images.map(({ name, from }) => entryName(name, from)),
    ...(layer ? [layerEntry(digest(layer))] : []),
  ];
}

/** With what those are built from. */
export function allEntriesOf(used: Used): string[] {
  const inputs = (artefact: Artefact): Artefact[] =>
    artefact.kind === "build" ? [artefact, ...Object.values(artefact.needs ?? {}).flatMap(inputs)] : [artefact];
  const builds = used.images.flatMap(({ from }) => (from.kind === "archive" ? from.build : []));
  return [...new Set(entriesOf({ ...used, artefacts: [...used.artefacts, ...builds].flatMap(inputs) }))];
}

function noteOf({ uri, name }: Pick<Needs, "uri" | "name">): string {
  return cachePath("labs", `${digest([uri, name])}.json`);
}

export async function noteUse(needs: Needs): Promise<void> {
  const file = noteOf(needs);
  await mkdir(cachePath("labs"), { recursive: true });
  await writeFile(`${file}.${process.pid}`, JSON.stringify({ name: needs.name, entries: allEntriesOf(needs) }));
  await rename(`${file}.${process.pid}`, file);
}

export function endUse(needs: Pick<Needs, "uri" | "name">): Promise<void> {
  return rm(noteOf(needs), { force: true });
}

export function builtLabs(): { name: string; entries: string[] }[] {
  const notes = existsSync(cachePath("labs"))
    ? readdirSync(cachePath("labs")).filter((name) => name.endsWith(".json"))
    : [];
  return notes.map(
    (name) => JSON.parse(readFileSync(cachePath("labs", name), "utf8")) as ReturnType<typeof builtLabs>[0],
  );
}
