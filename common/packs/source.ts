/** Reads a pack's description from its file or URL. The plan rests on it, so nothing here is asynchronous. */
import { spawnSync } from "node:child_process";
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { isUrl, userPath } from "../artefact";
import { CURL_FLAGS, curlConfig, originOf } from "../curl";
import { systemReason } from "../errors";
import type { Proxy } from "../requirements";
import { BadPack, bytesOf, CUT_OFF, decodeHeader, disksOf, type Pack } from "./format";

function startOfFile(file: string, length: number): Buffer {
  try {
    // Opening a named pipe would wait for ever.
    if (!statSync(file).isFile()) throw new Error("it is not a plain file");
    const opened = openSync(file, "r");
    const bytes = Buffer.alloc(length);
    const read = readSync(opened, bytes, 0, length, 0);
    closeSync(opened);
    return bytes.subarray(0, read);
  } catch (error) {
    throw new BadPack(
      `names ${file}, which cannot be read: ${systemReason(error)}. Correct it, or copy the pack there.`,
    );
  }
}

function startOfDownload(url: string, length: number, proxy?: Proxy): Buffer {
  const input = curlConfig({
    url,
    proxy: proxy?.configured ? (proxy.url ?? "") : undefined,
    noproxy: proxy?.configured ? proxy.noProxy.join(",") : undefined,
    cacert: proxy?.caFile && userPath(proxy.caFile),
  });
  const args = [...CURL_FLAGS, "--config", "-", "--range", `0-${length - 1}`, "--max-time", "60"];
  // A server that ignores the range sends the whole file, so curl is ended when enough has come.
  const { status, stdout, stderr, error } = spawnSync("curl", args, { input, maxBuffer: length });
  if (status === 0 || stdout?.length >= length) return stdout;
  const reason = String(stderr ?? error?.message).trim();
  throw new BadPack(`cannot be downloaded from ${originOf(url)}: ${reason}. Check the address and the connection.`);
}

/** `source` is what the user calls the file, if that is not its path. */
export function readPackFile(file: string, source: string = file): Pack {
  const pack = decodeHeader(source, (length) => startOfFile(file, length));
  const missing = pack.headerBytes + bytesOf(disksOf(pack)) - statSync(file).size;
  if (missing > 0) throw new BadPack(CUT_OFF);
  if (missing < 0) throw new BadPack("names a pack that is damaged: it is longer than it says. Copy it again.");
  return pack;
}

export function readPack(source: string, proxy?: Proxy): Pack {
  if (!isUrl(source)) return readPackFile(userPath(source), source);
  return decodeHeader(source, (length) => startOfDownload(source, length, proxy));
}
