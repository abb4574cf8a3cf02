import { createHash } from "node:crypto";
import { createReadStream, readFileSync, statSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { LabError } from "../../plan/errors";
import { lastWords, tryRun } from "../run";
import { type Progress, withTicks } from "../wait";

/** curl's statuses for a server that cannot go on from the middle of a file. */
const NO_RANGES = [33, 36];

export async function sha256Of(file: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(file, { highWaterMark: 2 ** 20 }), hash);
  return hash.digest("hex");
}

export async function verify(file: string, expected: string | undefined, origin: string): Promise<void> {
  const actual = expected && (await sha256Of(file));
  if (actual === expected) return;
  throw new LabError(
    `${origin} has the wrong checksum, and was not used or cached.\n  expected sha256 ${expected}\n` +
      `  found    sha256 ${actual}\nTry again, or name another copy under sources in the stack file.`,
  );
}

function sizeOf(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}

/** Such as `310 of 861 MiB`. */
function amount(part: string, start: number): string {
  const headers = sizeOf(`${part}.headers`) ? readFileSync(`${part}.headers`, "latin1") : "";
  const rest = [...headers.matchAll(/^content-length: (\d+)/gim)].at(-1)?.[1];
  const mib = (bytes: number): number => Math.round(bytes / 2 ** 20);
  return rest ? `${mib(sizeOf(part))} of ${mib(start + Number(rest))} MiB` : `${mib(sizeOf(part))} MiB so far`;
}

/** Through curl, which honours the host's proxy variables and CAs. Node's own client does neither. */
async function fetchRest(name: string, url: string, part: string, progress: Progress): Promise<void> {
  const patience = ["--retry", "2", "--connect-timeout", "20", "--speed-limit", "1024", "--speed-time", "60"];
  const files = ["--continue-at", "-", "--dump-header", `${part}.headers`, "--output", part];
  for (let [start, restarted] = [sizeOf(part), false]; ; start = sizeOf(part)) {
    const line = (): string => `Downloading the ${name} (${amount(part, start)})`;
    const result = await withTicks(progress, line, () =>
      tryRun("curl", ["-fsSL", "--globoff", ...patience, ...files, "--url", url]),
    );
    await rm(`${part}.headers`, { force: true });
    if (result.status === 0) return;
    if (start && !restarted && (NO_RANGES.includes(result.status) || result.stderr.includes("error: 416"))) {
      restarted = true;
      await rm(part);
    } else if (sizeOf(part) <= start) {
      throw new LabError(
        `Could not download the ${name} from ${url}: ${lastWords(result).split("\n").at(-1)}\n` +
          "Check the connection, or name another copy under sources in the stack file.",
      );
    }
  }
}

export interface Download {
  name: string;
  /** Tried in turn. */
  urls: string[];
  sha256?: string;
  /** Holds what has arrived. Only a checksum can vouch for pieces from several runs or places, so only then is it kept. */
  part: string;
}

export async function download(
  { name, urls, sha256, part }: Download,
  file: string,
  progress: Progress,
): Promise<void> {
  await mkdir(dirname(part), { recursive: true });
  const errors: LabError[] = [];
  for (const url of urls) {
    if (!sha256) await rm(part, { force: true });
    if (errors.length) progress(`${errors.at(-1)?.message.split("\n")[0]}\nTrying ${new URL(url).host} instead.`);
    try {
      await fetchRest(name, url, part, progress);
      await verify(part, sha256, url).catch((error: unknown) => rm(part).then(() => Promise.reject(error)));
      return await rename(part, file);
    } catch (error) {
      if (!(error instanceof LabError)) throw error;
      errors.push(error);
    }
  }
  throw errors[0];
}
