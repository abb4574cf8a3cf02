/** Fetches one URL into one file over a line that may break. The file never holds parts of two versions. */
import { rm } from "node:fs/promises";
import { originOf } from "../../common/curl";
import { LabError } from "../../common/errors";
import { pause, type Progress, withProgress } from "../host/wait";
import { sizeOf } from "./cache";
import { curl, failureLine } from "./curl";

/** The transfer ends after this many requests in a row that bring it less than HEADWAY_BYTES further. */
const MOST_FRUITLESS = 3;
const HEADWAY_BYTES = 256 * 1024;

const CURL_TIMEOUT = 28;
const CURL_NO_RANGES = [33, 36];
const CURL_BROKEN_LINE = [16, 18, CURL_TIMEOUT, 52, 55, 56, 92];
const HTTP_TRY_LATER = [408, 429, 500, 502, 503, 504];

interface Transfer {
  name: string;
  url: string;
  /** The file that takes the bytes. */
  part: string;
  /** Whether the caller will compare a checksum, which finds any mix of versions. */
  hasChecksum: boolean;
  /** How long the server may send next to nothing. */
  stallSeconds?: number;
}

/** The last response to a request, after any redirects. */
interface Answer {
  status?: number;
  headers: Map<string, string>;
  exitStatus: number;
  error: string;
}

/** What names this version of the file in `If-Range`, if the server has given such a thing (RFC 9110, 13.1.5). */
function versionOf({ headers }: Answer): string | undefined {
  const tag = headers.get("etag");
  if (tag) return tag.startsWith("W/") ? undefined : tag;
  // A file from this very second may change again and keep its time.
  const modified = headers.get("last-modified") ?? "";
  return Date.parse(headers.get("date") ?? "") > Date.parse(modified) ? modified : undefined;
}

/** Appends to the file what the server has beyond it. */
async function request(transfer: Transfer, version: string | undefined, progress: Progress): Promise<Answer> {
  const { name, url, part, stallSeconds = 60 } = transfer;
  const start = sizeOf(part);
  const headers = new Map<string, string>();
  let status: number | undefined;
  const onLine = (line: string): void => {
    const [, code] = /^HTTP\/\S+ (\d{3})/.exec(line) ?? [];
    if (code) {
      status = Number(code);
      headers.clear();
    }
    const [, key, value] = /^([\w-]+):(.*)/.exec(line) ?? [];
    if (key && value) headers.set(key.toLowerCase(), value.trim());
  };
  const mib = (bytes: number): number => Math.round(bytes / 2 ** 20);
  const progressLine = (): string => {
    const rest = headers.get("content-length");
    const total = rest ? `of ${mib(start + Number(rest))} MiB` : "MiB so far";
    return `Downloading the ${name} (${mib(sizeOf(part))} ${total})`;
  };
  const args = [
    ...["--connect-timeout", "20", "--speed-limit", "1024", "--speed-time", String(stallSeconds)],
    ...["--continue-at", String(start), "--output", part, "--dump-header", "-", "--suppress-connect-headers"],
    ...(start && version ? ["--header", `If-Range: ${version}`] : []),
  ];
  const result = await withProgress(progress, progressLine, () => curl(url, args, { onLine }));
  const stalled = result.status === CURL_TIMEOUT && status !== undefined;
  const error = stalled ? `the server sent next to nothing for ${stallSeconds} seconds` : failureLine(result);
  return { status, headers, exitStatus: result.status, error };
}

/** Whether the answer to a request for the rest of a file is no continuation of the bytes that we have. */
function breaksOff(answer: Answer, version: string | undefined): boolean {
  // curl takes both for success if the file's size is now that of our part.
  if (answer.status === 200 || answer.status === 416) return true;
  if (CURL_NO_RANGES.includes(answer.exitStatus)) return true;
  if (answer.status !== 206 || !version) return false;
  // Some servers ignore If-Range, but they say which version they send.
  const sent = ["etag", "last-modified"].flatMap((key) => answer.headers.get(key) ?? []);
  return sent.length > 0 && !sent.includes(version);
}

export async function fetchInto(transfer: Transfer, progress: Progress): Promise<void> {
  const { name, url, part, hasChecksum } = transfer;
  let version: string | undefined;
  let furthest = hasChecksum ? sizeOf(part) : 0;
  let fruitless = 0;
  for (;;) {
    // With neither a version nor a checksum, nothing could show that the rest belongs to the part.
    if (!version && !hasChecksum) await rm(part, { force: true });
    const resumed = sizeOf(part) > 0;
    const answer = await request(transfer, version, progress);
    if (resumed && breaksOff(answer, version)) {
      progress(`The ${name} has changed on its server, or cannot be had from the middle. Starting again.`);
      await rm(part);
      continue;
    }
    if (answer.exitStatus === 0) return;
    if (!resumed) version = versionOf(answer);

    fruitless = sizeOf(part) >= furthest + HEADWAY_BYTES ? 0 : fruitless + 1;
    furthest = Math.max(furthest, sizeOf(part));
    const mayPass = CURL_BROKEN_LINE.includes(answer.exitStatus) || HTTP_TRY_LATER.includes(answer.status ?? 0);
    if (!mayPass || fruitless === MOST_FRUITLESS) {
      throw new LabError(
        `Could not download the ${name} from ${originOf(url)}${mayPass ? `, after ${fruitless} tries that got nowhere` : ""}: ${answer.error}\n` +
          "Check the connection, or name another copy under sources in the stack file.",
      );
    }
    progress(`The download of the ${name} is tried again, because of this: ${answer.error}`);
    await pause(fruitless);
  }
}
