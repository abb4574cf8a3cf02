/** A German locale for a libvirtd under test, which then words its errors in German whatever its client asks for. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ensurePrograms } from "../../cli/setup/system";
import { run } from "../../provider/host/run";

const NEEDED = {
  locales: "/usr/share/i18n/locales/de_DE",
  "libvirt-l10n": "/usr/share/locale/de/LC_MESSAGES/libvirt.mo",
};

export async function ensureGermanPackages(say: (message: string) => void) {
  const packages = Object.entries(NEEDED).flatMap(([name, file]) => (existsSync(file) ? [] : name));
  await ensurePrograms(packages, say);
}

/** The tier finds the locale in its scratch folder. */
export async function setUpGerman(scratch: string, say: (message: string) => void) {
  await ensureGermanPackages(say);
  await run("localedef", ["-i", "de_DE", "-f", "UTF-8", join(scratch, "de_DE.UTF-8")]);
}

/** Runs work that starts a libvirtd with this environment, which is as before afterwards. */
export async function inGerman(environment: () => NodeJS.ProcessEnv, work: () => Promise<unknown>) {
  const german = { LOCPATH: process.env.TMPDIR, LC_ALL: "de_DE.UTF-8" };
  Object.assign(environment(), german);
  await work();
  for (const name of Object.keys(german)) Reflect.deleteProperty(environment(), name);
}
