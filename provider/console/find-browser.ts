/** Finding a browser whose profile we know how to set up, and a place for that profile. */
import { existsSync, realpathSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, join } from "node:path";
import which from "which";

export interface Browser {
  path: string;
  family: "chromium" | "firefox";
  /** A folder that the browser can write to. */
  profileParent: string;
}

/** In the order of choice. Chromium's family is first, since its profile takes a CA without a further program. */
const PROGRAMS = [
  ...["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"],
  ...["microsoft-edge", "microsoft-edge-stable", "brave-browser", "brave"],
  ...["org.chromium.Chromium", "com.google.Chrome", "com.microsoft.Edge", "com.brave.Browser"],
  ...["firefox", "firefox-esr", "org.mozilla.firefox"],
];

/** Flatpak keeps a launcher for each application in these folders, which are rarely on the PATH. */
function searchPath(): string {
  const installations = [
    process.env.FLATPAK_USER_DIR ?? join(homedir(), ".local/share/flatpak"),
    process.env.FLATPAK_SYSTEM_DIR ?? "/var/lib/flatpak",
  ];
  return [process.env.PATH, ...installations.map((folder) => join(folder, "exports/bin"))].join(":");
}

/** A link such as x-www-browser tells its family by its target. */
function familyOf(path: string): Browser["family"] | undefined {
  const names = `${basename(path)} ${basename(realpathSync(path))}`;
  if (/chrom|edge|brave/i.test(names)) return "chromium";
  return /firefox/i.test(names) ? "firefox" : undefined;
}

/** A snap and a flatpak each have a /tmp of their own, and cannot read the hidden folders of the user's home. */
function profileParent(path: string): string {
  const name = basename(path);
  if (path.includes("/exports/bin/")) return join(homedir(), ".var/app", name, "cache");
  // Ubuntu's firefox and chromium-browser are scripts that start the snap.
  const snap = name.replace(/-browser$/, "");
  return existsSync(join("/snap/bin", snap)) ? join(homedir(), "snap", snap, "common") : tmpdir();
}

function browserNamed(program: string): Browser | undefined {
  const path = which.sync(program, { nothrow: true, path: searchPath() });
  const family = path && familyOf(path);
  return family ? { path, family, profileParent: profileParent(path) } : undefined;
}

/** The browser that BROWSER names, or else the first that is installed. */
export function findBrowser(warn: (message: string) => void): Browser | undefined {
  // By convention it is a list with colons, whose entries may have arguments such as %s.
  const wanted = (process.env.BROWSER ?? "").split(":").filter(Boolean);
  const named = wanted.map((entry) => browserNamed(entry) ?? browserNamed(entry.replace(/ .*/, ""))).find(Boolean);
  if (wanted.length && !named) {
    warn(`BROWSER is ${wanted.join(":")}, which is no installed Chromium, Chrome, Edge, Brave or Firefox.`);
  }
  return named ?? PROGRAMS.map(browserNamed).find(Boolean);
}
