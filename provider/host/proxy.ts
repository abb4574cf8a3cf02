/** The stack's proxy, for the programs that this host runs. Variables carry it, since arguments show in process lists. */
import { AsyncLocalStorage } from "node:async_hooks";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { userPath } from "../../common/artefact";
import { digest } from "../../common/digest";
import { LabError } from "../../common/errors";
import { cachePath } from "../../common/paths";
import type { Proxy } from "../../common/requirements";
import { SYSTEMS } from "./systems";

/** Every known distribution's file of CAs. An unknown distribution mostly has one of these too. */
const SYSTEM_BUNDLES = [...SYSTEMS.values()].map(({ caBundle }) => caBundle);
const CA_VARIABLES = ["CURL_CA_BUNDLE", "SSL_CERT_FILE", "GIT_SSL_CAINFO", "CONDA_SSL_VERIFY", "MAMBA_SSL_VERIFY"];

/** The proxy's variables for the work under way. One plugin serves every Lab of a program, and each has its own. */
export const proxyScope = new AsyncLocalStorage<Record<string, string>>();

/** A file with the proxy's CA. It has the system's CAs too, since the variables that name it replace those. */
function bundleWith(caFile: string): string {
  const path = userPath(caFile);
  const ca = existsSync(path) ? readFileSync(path, "utf8") : "";
  if (!ca.includes("-----BEGIN CERTIFICATE-----")) {
    throw new LabError(`proxy.caFile is ${path}, where there is no certificate in PEM form. Correct it.`);
  }
  const system = [process.env.SSL_CERT_FILE ?? "", ...SYSTEM_BUNDLES].find((file) => existsSync(file));
  const text = `${system ? readFileSync(system, "utf8") : ""}\n${ca}`;
  const bundle = cachePath("trust", `${digest(text)}.pem`);
  if (!existsSync(bundle)) {
    mkdirSync(dirname(bundle), { recursive: true });
    writeFileSync(`${bundle}.${process.pid}`, text);
    renameSync(`${bundle}.${process.pid}`, bundle);
  }
  return bundle;
}

export function proxyVariables({ url = "", noProxy, caFile, configured }: Proxy): Record<string, string> {
  const all = (names: string[], value: string): [string, string][] => names.map((name) => [name, value]);
  return Object.fromEntries([
    ...(configured ? all(["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"], url) : []),
    ...all(["NO_PROXY", "no_proxy"], noProxy.join(",")),
    ...(caFile ? all([...CA_VARIABLES, "NODE_EXTRA_CA_CERTS"], bundleWith(caFile)) : []),
  ]);
}

export function withProxy<T>(proxy: Proxy | undefined, work: () => Promise<T>): Promise<T> {
  return proxy ? proxyScope.run(proxyVariables(proxy), work) : work();
}
