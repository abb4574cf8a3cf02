/** Reads a log as people save it: plain or gzipped, in UTF-8 or UTF-16. */
import { DecodeStream } from "encoding-sniffer";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { pipeline, Readable } from "node:stream";
import { isatty } from "node:tty";
import { constants, createGunzip } from "node:zlib";
import { Diagnoser, type Diagnosis } from ".";
import { systemReason, UsageError } from "../../common/errors";

const LOG_LIMIT_BYTES = 2 ** 30;

/** How xz, zip, bzip2, zstd, 7z and ELF files start. */
const NO_TEXT = /^(fd377a58|504b0304|425a683|28b52ffd|377abcaf|7f454c46)/;

type Bytes = AsyncIterable<Buffer>;

/** The first bytes, which a pipe may deliver one by one, and then all of them again. */
async function peek(source: Bytes): Promise<[Buffer, Bytes]> {
  const chunks = source[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  for (let next; head.length < 8 && !(next = await chunks.next()).done;) head = Buffer.concat([head, next.value]);
  async function* all(): Bytes {
    yield head;
    yield* { [Symbol.asyncIterator]: () => chunks };
  }
  return [head, all()];
}

function tooLarge(name: string): UsageError {
  return new UsageError(`${name} is over the limit of 1 GiB. Give its end: tail -c 100M FILE`);
}

/** Refuses a file that is missing, a folder or too large, without reading it. */
async function checkLog(path: string): Promise<void> {
  const found = await stat(path).catch((error: unknown) => Promise.reject(unreadable(path, error)));
  if (found.isDirectory()) throw new UsageError(`${path} is a folder. Name the logs in it.`);
  if (found.size > LOG_LIMIT_BYTES) throw tooLarge(path);
}

function unreadable(name: string, error: unknown): UsageError {
  const reason = systemReason(error);
  return new UsageError(`Cannot read ${name}: ${reason}. Name a text file, plain or gzipped, that you may read.`);
}

/** The text of a file, or of a stream such as standard input, in pieces. */
export async function* readLog(name: string, source: Bytes = createReadStream(name)): AsyncIterable<string> {
  let size = 0;
  try {
    let [head, bytes] = await peek(source);
    if (head[0] === 0x1f && head[1] === 0x8b) {
      // With this flush, an archive that is cut off gives what it has. Errors reach the reader through the stream.
      const gunzip = createGunzip({ finishFlush: constants.Z_SYNC_FLUSH, chunkSize: 65536 });
      [head, bytes] = await peek(pipeline(Readable.from(bytes), gunzip, () => {}));
    }
    if (NO_TEXT.test(head.toString("hex", 0, 4))) throw new Error("it is a program or an archive");
    const decoder = new DecodeStream({ transportLayerEncodingLabel: "utf-8" });
    for await (const text of pipeline(Readable.from(bytes), decoder, () => {}) as AsyncIterable<string>) {
      if ((size += text.length) > LOG_LIMIT_BYTES) throw tooLarge(name);
      yield text;
    }
  } catch (error) {
    throw error instanceof UsageError ? error : unreadable(name, error);
  }
}

/** Diagnoses a user's own logs, where `-` is standard input. Gives nothing if no log is named and none is piped in. */
export async function diagnoseFiles(names: string[], folder: string): Promise<Diagnosis | undefined> {
  for (const name of names) if (name !== "-") await checkLog(resolve(folder, name));

  const diagnoser = new Diagnoser("files");
  let given = names.length > 0;
  for (const name of given || isatty(0) ? new Set(names) : ["-"]) {
    for await (const text of name === "-" ? readLog("standard input", process.stdin) : readLog(resolve(folder, name))) {
      given ||= text.trim() !== "";
      diagnoser.write(text);
    }
    diagnoser.endLog();
  }
  return given ? diagnoser.diagnosis() : undefined;
}
