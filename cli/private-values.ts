/** Collects the values that must not reach other people: every encrypted value, and every other that is not shareable. */
import { isDeepStrictEqual } from "node:util";
import { LabError } from "../common/errors";
import { isMap, textsOf, valueAt } from "../common/leaves";
import { DISTRIBUTIONS } from "../common/node";
import { isPlaceholder, placeholdersIn } from "../components/config/encrypted";
import { isShareable, privateTexts } from "../components/config/harmless";
import { readInstallFiles } from "../components/config/install-files";
import { parseConfig } from "../components/config/parse";
import { proxyUrl } from "../components/config/proxy";
import { parseStackFile, splitConfig } from "../components/config/stack-file";
import { blueprint } from "../components/distributions";
import { requirementsOf } from "../components/distributions/requirements";
import { type Invocation, readStackText, stackFile } from "./invocation";
import { projectName } from "./project";
import type { Pulumi } from "./pulumi";

let defaults: { variables: Record<string, unknown>[]; sources: Set<string> } | undefined;

/** The inventory variables and the sources of a lab with no config. They are ours, and so not private. */
function labDefaults(): NonNullable<typeof defaults> {
  if (defaults) return defaults;
  const labs = DISTRIBUTIONS.map((distribution) => blueprint({ distribution }, "The default lab"));
  const sources = labs.map((lab) => requirementsOf(lab, "")).map(({ artefacts, mirrors }) => [artefacts, mirrors]);
  const variables = labs.map(({ plan, distribution }) => distribution.installer.variables(plan));
  defaults = { variables, sources: new Set(textsOf(sources)) };
  return defaults;
}

/** Whether an inventory variable may be shown: it is shareable, or has the value that we give it. */
export function isHarmlessVariable(name: string, value: unknown): boolean {
  if (isShareable(["install", "variables", name], value)) return true;
  return labDefaults().variables.some((set) => isDeepStrictEqual(set[name], value));
}

function privateInConfig(config: Record<string, unknown>, project: string): string[] {
  // Key by key, since one that is set twice has two values.
  const texts = Object.entries(config).flatMap(([key, value]) => {
    const { own, others } = splitConfig({ [key]: value }, project);
    const url = proxyUrl(String(valueAt(own, ["proxy", "url"]) ?? ""));
    return [...privateTexts(own), ...privateTexts({ proxy: { url } }), ...textsOf(Object.values(others))];
  });
  return texts.filter((text) => !isPlaceholder(text) && !/^(true|false)$/i.test(text));
}

/** The config of a stack file. One that cannot be read has none. */
function configIn(file: string): Record<string, unknown> {
  try {
    return parseStackFile(readStackText(file), file).config;
  } catch (error) {
    if (error instanceof LabError) return {};
    throw error;
  }
}

export function privateInFile(file: string, project: string): string[] {
  return privateInConfig(configIn(file), project);
}

/** A program may give a Lab variables and sources that no stack file has. Its resources' inputs show them. */
export function privateInInputs(inputs: unknown[]): string[] {
  return inputs.filter(isMap).flatMap(({ variables, hostVariables, artefacts, mirrors, secrets }) => {
    const given = Object.entries(isMap(variables) ? variables : {});
    const own = Object.fromEntries(given.filter(([name, value]) => !isHarmlessVariable(name, value)));
    const files = (Array.isArray(artefacts) ? artefacts : []).filter(isMap).map(({ url, path }) => url ?? path);
    const sources = textsOf([files, mirrors])
      .filter((text) => !labDefaults().sources.has(text))
      .map((text) => text.replace(/\/repodata\/repomd\.xml$/, ""));
    const sets = [own, ...Object.values(isMap(hostVariables) ? hostVariables : {})];
    return [...sets.flatMap((set) => privateTexts({ install: { variables: set } })), ...sources, ...textsOf(secrets)];
  });
}

/** What the installer's files hold, as far as they can be read. */
function privateInInstallFiles(config: Record<string, unknown>, project: string): string[] {
  const { install } = parseConfig({ install: splitConfig(config, project).own.install }).config;
  return [...readInstallFiles(install.files).files.values()].map(String);
}

/** The private values of one stack. Without `pulumi`, the encrypted values stay unknown. */
export async function privateValues(
  invocation: Invocation,
  pulumi?: Pick<Pulumi, "config">,
  state?: { passwords: string[]; inputs: unknown[]; proxies?: string[] },
): Promise<string[]> {
  const { HTTPS_PROXY, https_proxy, HTTP_PROXY, http_proxy } = process.env;
  const project = projectName();
  const written = configIn(stackFile(invocation));
  const encrypted = placeholdersIn(written);
  const plain = pulumi && encrypted.length ? await pulumi.config() : {};
  const decrypted = encrypted.map(({ path: [key = "", ...rest] }) =>
    // Pulumi gives a key that has no prefix the project's.
    valueAt(plain[String(key)] ?? plain[`${project}:${String(key)}`], rest),
  );
  return [
    ...privateInConfig(written, project),
    ...privateInConfig(plain, project),
    ...[written, plain].flatMap((config) => privateInInstallFiles(config, project)),
    ...textsOf(decrypted).filter((text) => !/^(true|false)$/i.test(text)),
    ...textsOf([HTTPS_PROXY, https_proxy, HTTP_PROXY, http_proxy].map((url) => url && [url, proxyUrl(url)])),
    ...privateInInputs(state?.inputs ?? []),
    ...(state?.proxies ?? []),
    ...(state?.passwords ?? []),
  ];
}
