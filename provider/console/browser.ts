/** Runs a browser in a profile that exists only while it runs. */
import execa from "execa";
import { LabError } from "../../common/errors";
import { sweepScratch, withScratch } from "../../common/paths";
import { waitFor } from "../host/wait";
import { prepareChromium } from "./chromium";
import type { Browser } from "./find-browser";
import { prepareFirefox } from "./firefox";
import type { Profile } from "./profile";

const PREPARE = { chromium: prepareChromium, firefox: prepareFirefox };
const CLOSING_SECONDS = 5;

/** Signals every process of a group, and says whether it had any. */
function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-leader, signal);
  } catch {
    return false;
  }
}

/** A browser's helpers write to the profile until they end, so all of them must be gone before it is removed. */
async function endGroup(leader: number): Promise<void> {
  signalGroup(leader, "SIGTERM");
  const ended = await waitFor(CLOSING_SECONDS, () => Promise.resolve(!signalGroup(leader, 0)), 0.1);
  if (!ended) signalGroup(leader, "SIGKILL");
}

async function runUntil(stopped: Promise<void>, path: string, args: string[]): Promise<void> {
  // It gets a process group of its own, since its path is often a script that starts the real program.
  const child = execa(path, args, {
    detached: true,
    stdio: ["ignore", "ignore", "pipe"],
    buffer: false,
    reject: false,
  });
  let said = "";
  child.stderr?.on("data", (chunk: Buffer) => (said = (said + chunk.toString()).slice(-2000)));
  const result = await Promise.race([child, stopped]);
  if (child.pid) await endGroup(child.pid);
  if (!result?.failed) return;
  const lastLines = said.trim().split("\n").slice(-5).join("\n");
  throw new LabError(`${path} has failed (${result.signal ?? `status ${result.exitCode}`}).\n${lastLines}`.trim());
}

/** Shows the page until the user closes the browser or `stopped` resolves. It throws if the browser fails. */
export async function browse(
  { path, family, profileParent }: Browser,
  url: string,
  settings: Omit<Profile, "folder">,
  stopped: Promise<void>,
): Promise<void> {
  // The profile of a run that was killed may hold a login.
  await sweepScratch([profileParent]);
  await withScratch(async (folder) => {
    const args = await PREPARE[family]({ ...settings, folder });
    await runUntil(stopped, path, [...args, url]);
  }, profileParent);
}
