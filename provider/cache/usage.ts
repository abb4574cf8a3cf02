/** Which entries of the cache a lab uses. A built lab leaves a note of them there, since its project may be anywhere. */
import { rm } from "node:fs/promises";
import { z } from "zod";
import { artefactEntry } from ".";
import { type Artefact, entryName } from "../../common/artefact";
import { digest } from "../../common/digest";
import { readJson, writeJson } from "../../common/json";
import { cachePath } from "../../common/paths";
import type { Requirements } from "../../common/requirements";
import { namesIn } from "./cache";
import { preparedImageEntry } from "./prepared-image";

/** A lab, or Pulumi, with its entries. If those cannot be read it may need any, and `unreadable` says why. */
export type CacheUser = { name: string; entries: string[] } | { name: string; unreadable: string };

type Used = Pick<Requirements, "artefacts" | "images" | "preparedImage"> &
  Partial<Pick<Requirements, "client" | "verifyImage">>;

/** A program is of no use without the list that has its checksum. */
function withChecksumList(artefact: Artefact): Artefact[] {
  const published = artefact.kind === "download" ? artefact.published : undefined;
  return published && "list" in published ? [artefact, published.list] : [artefact];
}

/** The entries that a lab reads once all has been built. */
export function entriesOf({ artefacts, images, preparedImage, client, verifyImage }: Used): string[] {
  const entries = [
    ...[...artefacts, ...(client ? [client] : [])]
      .filter(({ kind }) => kind !== "local")
      .flatMap(withChecksumList)
      .map(artefactEntry),
    ...[...images, ...(verifyImage ? [verifyImage] : [])].map(({ name, from }) => entryName(name, from)),
    ...(preparedImage ? [preparedImageEntry(digest(preparedImage))] : []),
  ];
  return [...new Set(entries)];
}

/** The same entries, and those that they are built from. */
export function allEntriesOf(used: Used): string[] {
  const inputs = (artefact: Artefact): Artefact[] =>
    artefact.kind === "build" ? [artefact, ...Object.values(artefact.needs ?? {}).flatMap(inputs)] : [artefact];
  const builds = used.images.flatMap(({ from }) => (from.kind === "archive" ? from.build : []));
  return entriesOf({ ...used, artefacts: [...used.artefacts, ...builds].flatMap(inputs) });
}

function noteOf({ uri, name }: Pick<Requirements, "uri" | "name">): string {
  return cachePath("labs", `${digest([uri, name])}.json`);
}

export function noteUse(requirements: Requirements): void {
  writeJson(noteOf(requirements), { name: requirements.name, entries: allEntriesOf(requirements) });
}

export function endUse(requirements: Pick<Requirements, "uri" | "name">): Promise<void> {
  return rm(noteOf(requirements), { force: true });
}

const Note = z.object({ name: z.string(), entries: z.array(z.string()) });

function readNote(file: string): CacheUser {
  const unreadable =
    `${file}, the list of what one built lab uses, is damaged. ` +
    "If you delete it, that lab's entries are kept only by a prune in its own project.";
  return Note.safeParse(readJson(file)).data ?? { name: "a built lab", unreadable };
}

export function builtLabs(): CacheUser[] {
  const names = namesIn(cachePath("labs"));
  return names.filter((name) => /^[0-9a-f]{16}\.json$/.test(name)).map((name) => readNote(cachePath("labs", name)));
}
