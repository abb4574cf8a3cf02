/** `lab console`: a proxy that reaches only one lab, and a browser that uses only that proxy. */
import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import type { Tunnel } from "../../common/remote";
import type { Reporter } from "../handler";
import { isLoopback, type ListenAddress, localAddress } from "./address";
import { browse } from "./browser";
import { dialDirectly, dialThrough } from "./dial";
import { findBrowser } from "./find-browser";
import { type Entrance, instructions } from "./instructions";
import type { LabSite } from "./pages";
import type { Profile } from "./profile";
import { startProxy } from "./proxy";

export interface ConsoleRequest extends Entrance {
  site: LabSite;
  /** Where the lab is on a remote hypervisor. */
  tunnel?: Tunnel;
  address: ListenAddress;
  wantsBrowser: boolean;
}

/** Gives false if no browser could show the page, after it has said why. */
async function showInBrowser(
  url: string,
  settings: Omit<Profile, "folder">,
  reporter: Reporter,
  stopped: Promise<void>,
): Promise<boolean> {
  try {
    if (!process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
      throw new LabError("There is no display: neither DISPLAY nor WAYLAND_DISPLAY is set.");
    }
    const browser = findBrowser(reporter.warn);
    if (!browser) throw new LabError("Found no Chromium, Chrome, Edge, Brave or Firefox. Name one in BROWSER.");
    reporter.progress(`Opening ${url} in ${browser.path}, with a profile that reaches only this lab.`);
    await browse(browser, url, settings, stopped);
    return true;
  } catch (error) {
    if (!(error instanceof LabError)) throw error;
    reporter.warn(`${error.message}\nThe proxy runs without a browser.`);
    return false;
  }
}

/** Runs until `stopped` resolves. A proxy that only its own browser uses also ends when that is closed. */
export async function serveConsole(request: ConsoleRequest, reporter: Reporter, stopped: Promise<void>): Promise<void> {
  const { site, tunnel, address, consoleUrl, wantsBrowser } = request;
  const dial = tunnel ? await dialThrough({ ...tunnel, destinations: site.destinations }) : dialDirectly;
  const proxy = await startProxy(site, dial, address);
  const explain = (): void => {
    reporter.tell(`${instructions(site, request, address.host, proxy.port)}\n`);
    reporter.progress("Press Ctrl-C to stop the proxy.");
  };
  const settings = { proxy: { host: localAddress(address.host), port: proxy.port }, site, dial, warn: reporter.warn };
  const servesClassroom = !isLoopback(address);
  try {
    reporter.progress(`For the logins, run: ${labCommand("users")}`);
    if (servesClassroom) explain();
    const shown = wantsBrowser && consoleUrl && (await showInBrowser(consoleUrl, settings, reporter, stopped));
    if (!servesClassroom) {
      if (shown) return;
      explain();
    }
    await stopped;
  } finally {
    proxy.close();
  }
}
