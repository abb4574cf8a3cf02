import { createHash } from "node:crypto";
import { createReadStream, statSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { LabError } from "../../plan/errors";
import { lastWords, tryRun } from "../run";
import { type Progress, withTicks } from "../wait";

export async function verify(file: string, expected: string | undefined, origin: string): Promise<void> {
  if (!expected) return;
  const hash = createHash("sha256");
  await pipeline(createReadStream(file), hash);
  const actual = hash.digest("hex");
  if (actual !== expected) {
    throw new LabError(
      `${origin} has the wrong checksum, and was not used or cached.\n  expected sha256 ${expected}\n` +
        `  found    sha256 ${actual}\nTry again, or name another copy under sources in the stack file.`,
    );
  }
}

/** Through curl, which honours the host's proxy variables and CAs. Node's own client does neither. */
export async function download(name: string, url: string, file: string, progress: Progress): Promise<void> {
  const sizeMiB = (): number => Math.round((statSync(file, { throwIfNoEntry: false })?.size ?? 0) / 2 ** 20);
  const patience = ["--retry", "2", "--connect-timeout", "20", "--speed-limit", "1024", "--speed-time", "60"];
  const result = await withTicks(
    progress,
    () => `Downloading the ${name} (${sizeMiB()} MiB so far)`,
    () => tryRun("curl", ["-fsSL", "--globoff", ...patience, "--output", file, "--url", url]),
  );
  if (result.status !== 0) {
    const reason = lastWords(result).split("\n").at(-1);
    throw new LabError(
      `Could not download the ${name} from ${url}: ${reason}\n` +
        "Check the connection, or name another copy under sources in the stack file.",
    );
  }
}
