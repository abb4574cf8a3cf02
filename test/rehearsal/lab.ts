/** The `dev` stack behind a proxy, with stand-ins for CentOS, the installer and their mirrors. */
import assert from "node:assert/strict";
import { obtain } from "../../provider/cache";
import { DEFAULT_IMAGES } from "../fixtures/images";
import { type Project, scratchFolder } from "../support/project";
import { farCertificate, startMirror, startProxy } from "../support/proxy";
import { startRegistry } from "../support/registry";
import { standInGuest } from "./guest";

export const AWKWARD = `it's "$(id)" {{ 1 + 1 }} <&> é日本`;
export const MASTER = { role: "master", cpus: 2, memory: "3GiB" };

/** Plain `pulumi up` with an empty cache, so that every image has to come from the registry. */
export function upCommand() {
  return ["env", `OKD_LAB_CACHE=${scratchFolder()}`, "pulumi", "up", "--yes", "--skip-preview"] as const;
}

/** Starts the servers that the lab needs, and points the project's stack at them. */
export async function startRehearsal(project: Project, config: Record<string, unknown>, missingImages: string[] = []) {
  const names = new Set(Object.values(DEFAULT_IMAGES).flat());
  for (const name of missingImages) names.delete(name);
  const far = await farCertificate();
  const registry = await startRegistry(5000, [...names], far);
  const packages = "origin-node origin-clients origin-hyperkube ansible dnsmasq iptables-services ".replaceAll(
    " ",
    ".x86_64\n",
  );
  const mirror = await startMirror(8080, { "/repodata/repomd.xml": "", "/packages": packages });
  const proxy = await startProxy(3128);
  const install = (config.install ?? {}) as { variables?: object };
  project.configure({
    allowUndersized: true,
    machine: { cpus: 1, memory: "1GiB", disk: "10GiB" },
    ...config,
    install: { ...install, variables: { ...install.variables, note: `{% raw %}${AWKWARD}{% endraw %}` } },
    sources: {
      guestImage: await obtain(standInGuest, console.error),
      installer: "test/rehearsal/installer",
      images: registry.url,
      rpms: mirror.url,
      client: `${mirror.url}/no-client.tar.gz`,
    },
  });
  await project.enter();
  // The guests reach this end of the private libvirtd's link, and so the proxy, but not the mirror.
  const link = await project.run("ip", "-4", "-o", "address", "show", `okd-v${project.holder}`);
  project.configure({ proxy: { caFile: far.certificate } });
  await project.setSecret("proxy.url", proxy.url(/inet ([\d.]+)/.exec(link)?.[1] ?? ""));
  await project.setSecret("install.variables.oreg_auth_password", "registry-hush");
  return { registry, proxy, stop: () => Promise.all([registry.stop(), mirror.stop(), proxy.stop()]) };
}

export type Rehearsal = Awaited<ReturnType<typeof startRehearsal>>;

/** `said` is what the runs have printed. Gives the text of the support archive, which it has looked into too. */
export async function assertNoSecretShows(project: Project, said: string) {
  const archive = await project.lab("support", "-o", `${scratchFolder()}/support.tgz`);
  const packed = await project.run("tar", "-xzOf", archive);
  const stored = await project.run("grep", "-rh", "", `${project.root}/home/state`);
  const { adminPassword } = await project.outputs();
  for (const [where, text] of Object.entries({ said, packed, stored, log: await project.lab("logs") })) {
    // With the hyphen, which base64 lacks: four letters alone turn up in megabytes of ciphertext.
    for (const secret of [adminPassword, "-hush", "PRIVATE KEY", "$2y$", "client-key-data"]) {
      assert.ok(!text.includes(secret), `${secret} is visible in ${where}`);
    }
  }
  return packed;
}
