/** What a tunnel keeps in its private folder, where the commands and the tunnel's server both find it. */
import { join } from "node:path";
import { readJson } from "../../common/json";
import type { Tunnel } from "../../common/remote";

/** The name of ssh's control socket. It is used from within the folder, since a socket's path may have only 107 bytes. */
export function controlSocket(port: number): string {
  return String(port);
}

/** The server holds this lock for as long as it runs. */
export function serverLock(folder: string, port: number): string {
  return join(folder, `${port}.lock`);
}

export function recordFile(folder: string, port: number): string {
  return join(folder, `${port}.json`);
}

/** Where the tunnel on this port leads. */
export function readRecord(folder: string, port: number): Required<Tunnel> | undefined {
  return readJson(recordFile(folder, port));
}
