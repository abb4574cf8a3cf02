/** Gets a file from the first of its addresses that has the right one. */
import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { originOf } from "../../common/curl";
import { LabError } from "../../common/errors";
import type { Progress } from "../host/wait";
import { type FileKind, kindMismatch } from "./kinds";
import { fetchInto } from "./transfer";

export async function sha256Of(file: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(file, { highWaterMark: 2 ** 20 }), hash);
  return hash.digest("hex");
}

/** `what` names the file at the start of a sentence. */
export async function verify(file: string, expected: string | undefined, what: string): Promise<void> {
  const actual = expected && (await sha256Of(file));
  if (actual === expected) return;
  throw new LabError(
    `${what} has the wrong checksum, and was not used or cached.\n  expected sha256 ${expected}\n` +
      `  found    sha256 ${actual}\nTry again, or name another copy under sources in the stack file.`,
  );
}

interface Download {
  name: string;
  /** Tried in turn. */
  urls: string[];
  sha256?: string;
  /** A file without a checksum must be of one of these kinds. */
  kinds: FileKind[];
  /** Holds what has arrived. Only a checksum can vouch for pieces from several runs or places, so only then is it kept. */
  part: string;
}

async function requireRightFile({ name, sha256, kinds, part }: Download, url: string): Promise<void> {
  const what = `The ${name} from ${originOf(url)}`;
  if (sha256) return verify(part, sha256, what);
  const flaw = await kindMismatch(part, kinds);
  if (!flaw) return;
  throw new LabError(
    `${what} ${flaw}. It was not used or cached.\n` +
      "Check its address under sources in the stack file, and whether the server or the network wants a login.",
  );
}

async function downloadFrom(url: string, what: Download, progress: Progress): Promise<void> {
  const { name, sha256, part } = what;
  const hasEarlierBytes = sha256 !== undefined && existsSync(part);
  try {
    await fetchInto({ name, url, part, hasChecksum: sha256 !== undefined }, progress);
  } catch (error) {
    if (!sha256) await rm(part, { force: true });
    throw error;
  }
  // curl may make no file for an empty answer.
  await writeFile(part, "", { flag: "a" });
  try {
    await requireRightFile(what, url);
  } catch (error) {
    await rm(part);
    if (!hasEarlierBytes) throw error;
    progress(`The part of the ${name} that had arrived earlier does not fit the rest. Starting again.`);
    await downloadFrom(url, what, progress);
  }
}

export async function download(what: Download, file: string, progress: Progress): Promise<void> {
  await mkdir(dirname(what.part), { recursive: true });
  const errors: LabError[] = [];
  for (const url of what.urls) {
    if (errors.length) progress(`${errors.at(-1)?.message.split("\n")[0]}\nTrying ${originOf(url)} instead.`);
    try {
      await downloadFrom(url, what, progress);
      return await rename(what.part, file);
    } catch (error) {
      if (!(error instanceof LabError)) throw error;
      errors.push(error);
    }
  }
  throw errors[0];
}
