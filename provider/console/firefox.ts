/** A profile for Firefox that knows only the lab. */
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { connect } from "node:tls";
import type { Destination } from "../../common/remote";
import { findProgram, missingPrograms } from "../host/programs";
import { run } from "../host/run";
import type { Profile } from "./profile";

const HANDSHAKE_LIMIT_SECONDS = 15;
const SHA256 = "OID.2.16.840.1.101.3.4.2.1";

function preferences({ host, port }: Profile["proxy"]): Record<string, string | number | boolean> {
  return {
    "network.proxy.type": 1,
    "network.proxy.http": host,
    "network.proxy.http_port": port,
    "network.proxy.ssl": host,
    "network.proxy.ssl_port": port,
    // Each of these is a way past the proxy.
    "network.proxy.allow_hijacking_localhost": true,
    "network.proxy.failover_direct": false,
    "network.proxy.allow_bypass": false,
    "network.dns.disabled": true,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": false,
    "network.connectivity-service.enabled": false,
    "media.peerconnection.enabled": false,
    // A new profile would greet the user with pages that the proxy refuses.
    "browser.aboutwelcome.enabled": false,
    "browser.preonboarding.enabled": false,
    "browser.shell.checkDefaultBrowser": false,
    "browser.startup.homepage_override.mstone": "ignore",
    "datareporting.policy.dataSubmissionEnabled": false,
    "signon.rememberSignons": false,
  };
}

async function importAuthorities({ folder, site }: Profile): Promise<void> {
  const database = ["-d", `sql:${folder}`];
  await run("certutil", ["-N", ...database, "--empty-password"]);
  for (const [index, pem] of site.authorities.entries()) {
    // The three fields are the trust for servers, for mail and for code.
    await run("certutil", ["-A", ...database, "-a", "-n", `okd-lab ${index + 1}`, "-t", "C,,"], { input: pem });
  }
}

/** A line of cert_override.txt for the certificate that a server shows under this name, if the lab's CAs vouch for it. */
async function exceptionFor({ site, dial }: Profile, destination: Destination, name: string): Promise<string> {
  const secure = connect({ socket: await dial(destination), servername: name, ca: site.authorities });
  try {
    await once(secure, "secureConnect", { signal: AbortSignal.timeout(HANDSHAKE_LIMIT_SECONDS * 1000) });
    return `${name}:${destination.port}:\t${SHA256}\t${secure.getPeerCertificate().fingerprint256}\t\n`;
  } finally {
    secure.destroy();
  }
}

/** Only certutil can write Firefox's store of CAs. Without it, the profile accepts the lab's certificates one by one. */
async function acceptKnownServers(profile: Profile): Promise<void> {
  const exceptions = profile.site.destinations.flatMap((destination) =>
    destination.names
      .filter((name) => !name.startsWith("."))
      // A server that is down, speaks no TLS or fails the check gets no exception.
      .map((name) => exceptionFor(profile, destination, name).catch(() => "")),
  );
  await writeFile(join(profile.folder, "cert_override.txt"), (await Promise.all(exceptions)).join(""));
  profile.warn(`Firefox trusts the consoles, but not your own HTTPS routes. ${missingPrograms(["certutil"])}`);
}

/** Fills the profile's folder, and gives the browser's arguments. */
export async function prepareFirefox(profile: Profile): Promise<string[]> {
  const lines = Object.entries(preferences(profile.proxy)).map(
    ([name, value]) => `user_pref(${JSON.stringify(name)}, ${JSON.stringify(value)});\n`,
  );
  await writeFile(join(profile.folder, "user.js"), lines.join(""));
  await (findProgram("certutil") ? importAuthorities(profile) : acceptKnownServers(profile));
  return ["--no-remote", "--profile", profile.folder];
}
