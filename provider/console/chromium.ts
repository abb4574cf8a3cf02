/** A profile for Chromium, Chrome, Edge or Brave that knows only the lab. */
import { X509Certificate } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { hostAndPort } from "./address";
import type { Profile } from "./profile";

const QUIET = [
  "--no-first-run",
  "--no-default-browser-check",
  "--disable-background-networking",
  "--disable-background-mode",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  // It would look for televisions by multicast, which no proxy carries.
  "--disable-features=MediaRouter",
  // The desktop's keyring is shared by all profiles.
  "--password-store=basic",
];

/** Fills the profile's folder, and gives the browser's arguments. */
export async function prepareChromium({ folder, proxy, site }: Profile): Promise<string[]> {
  const preferences = {
    // The policy CACertificates is kept in this preference, which a profile may set for itself. Signatures, names and
    // dates are then checked as ever, while --ignore-certificate-errors-spki-list takes any chain that shows the key.
    certificates: { ca_certificates: site.authorities.map((pem) => new X509Certificate(pem).raw.toString("base64")) },
    webrtc: { ip_handling_policy: "disable_non_proxied_udp" },
    credentials_enable_service: false,
  };
  await mkdir(join(folder, "Default"));
  await writeFile(join(folder, "Default/Preferences"), JSON.stringify(preferences));
  return [
    `--user-data-dir=${folder}`,
    `--proxy-server=http://${hostAndPort(proxy.host, proxy.port)}`,
    // Without this, a page could reach the servers on this machine's loopback.
    "--proxy-bypass-list=<-loopback>",
    `--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE ${proxy.host}`,
    // Its only purpose here is to hide the bar that calls the flag above unsupported.
    "--test-type",
    ...QUIET,
    // Chromium does not start as root with its sandbox.
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ];
}
