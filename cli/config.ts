/** What the commands need of a stack's config beyond the file's own text: the values that are encrypted there. */
import { type Blueprint, blueprint } from "../distributions";
import { hostProxy } from "../distributions/needs";
import { proxyVariables } from "../host/proxy";
import { isMap } from "../plan/is-map";
import { ENCRYPTED_HOST, proxyUrl } from "../plan/proxy";
import { namedSecrets } from "../plan/redact";
import { ownConfig, parseStackFile } from "../plan/stack-file";
import { type Invocation, readBlueprint, readStackText, stackFile } from "./invocation";
import { projectName } from "./project";
import { Pulumi } from "./pulumi";
import type { LabState } from "./state";

/** The lab, with its proxy in force for every program that this process runs. */
export async function readWithProxy(invocation: Invocation): Promise<Blueprint> {
  let lab = readBlueprint(invocation);
  if (lab.plan.proxy.url?.endsWith(ENCRYPTED_HOST)) {
    const pulumi = await Pulumi.for(invocation);
    await pulumi.select();
    lab = blueprint(ownConfig(await pulumi.config(), projectName()).raw, stackFile(invocation));
  }
  const proxy = hostProxy(lab.plan);
  if (proxy) Object.assign(process.env, proxyVariables(proxy));
  return lab;
}

/** The plain values at the places where the file has encrypted ones. */
function decrypted(written: unknown, plain: unknown): string[] {
  if (typeof written === "string") return /^\[secret \w+\]$/.test(written) ? namedSecrets(plain, true) : [];
  if (!isMap(written) && !Array.isArray(written)) return [];
  return Object.entries(written).flatMap(([key, child]) => decrypted(child, (plain as Record<string, unknown>)?.[key]));
}

function passwordIn(url: unknown): string[] {
  const { password = "" } = URL.parse(proxyUrl(String(url)) ?? "") ?? {};
  return [password, new URLSearchParams(`is=${password}`).get("is") ?? ""];
}

/** Every secret that the stack is known to have. Without `pulumi`, the encrypted ones stay unknown. */
export async function secretsOf(invocation: Invocation, pulumi?: Pulumi, state?: LabState): Promise<string[]> {
  const file = stackFile(invocation);
  const written = await (async () => parseStackFile(readStackText(file), file).config)().catch(() => ({}));
  const plain = pulumi && JSON.stringify(written).includes("[secret ") ? await pulumi.config() : written;
  const { proxy } = ownConfig(plain, projectName()).raw;
  const { HTTPS_PROXY, https_proxy, HTTP_PROXY, http_proxy } = process.env;
  const proxies = [isMap(proxy) && proxy.url, HTTPS_PROXY, https_proxy, HTTP_PROXY, http_proxy];
  return [
    ...decrypted(written, plain),
    ...namedSecrets(plain),
    ...proxies.flatMap(passwordIn),
    ...(state?.passwords ?? []),
    // Shorter ones would take ordinary words and numbers out of every line.
  ].filter((secret) => secret.length > 2 && !/^(true|false|\[secret \w+\])$/i.test(secret));
}
