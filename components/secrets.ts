/**
 * Keeps secret whatever Pulumi holds as a secret. A Lab's arguments are plain values, since they decide which resources
 * exist, and so Pulumi cannot follow them. We find them again in the inputs of each resource that the Lab makes.
 */
import * as pulumi from "@pulumi/pulumi";
import { isUrl } from "../common/artefact";
import { parseJson } from "../common/json";
import { isMap, textsOf } from "../common/leaves";
import { finder, isOrdinary } from "../common/spellings";
import type { Lab, LabArgs } from "../package";
import { privateTexts } from "./config/harmless";
import { lastResultCache } from "./config/last-result";
import { parseConfig } from "./config/parse";
import { makePlan, type Plan } from "./config/plan";
import type { RawConfig } from "./config/schema";
import { type SplitConfig, splitConfig } from "./config/stack-file";

export interface Secrets {
  /** The secret values, and those that the plan derives from them, such as the addresses in a secret range. */
  values: string[];
  /** The values that no message may repeat. Pulumi itself hides only the exact text that was encrypted. */
  inMessages: string[];
  /** Whether the inventory's variables are secret as a whole. */
  inVariables: boolean;
}

/** The SDK leaves this out of its types. Unlike the environment, it also answers in an inline Automation API program. */
const { isConfigSecret } = pulumi.runtime as unknown as { isConfigSecret(key: string): boolean };

/** Pulumi hands a map or a list over as JSON text. */
function textsOfConfig(text: string): string[] {
  return /^\s*[[{]/.test(text) ? textsOf(parseJson(text) ?? text) : [text];
}

function containsAnyOf(values: string[]): (text: string) => boolean {
  const find = finder(values);
  return (text) => values.includes(text) || find(text).length > 0;
}

function planOf(raw: RawConfig): Plan {
  return makePlan(parseConfig(raw).config, {});
}

function plannedTexts(raw: RawConfig): string[] {
  return textsOf(planOf(raw));
}

/** A Lab's arguments without the two that are not in its plan. The password is an Output, which Pulumi keeps secret. */
export function settingsOf(args: LabArgs): RawConfig {
  const settings = Object.entries(args).filter(([key]) => key !== "adminPassword" && key !== "secretVariables");
  return Object.fromEntries(settings);
}

const cached = lastResultCache<Secrets>();

/** What is secret in these arguments. Pulumi says only which top-level keys hold a secret, so all under such a key counts. */
export function secretsOfStack(args: LabArgs): Secrets {
  const encrypted = Object.entries(pulumi.runtime.allConfig()).filter(([key]) => isConfigSecret(key));
  const config = splitConfig(Object.fromEntries(encrypted), pulumi.getProject());
  const inputs = [settingsOf(args), config, args.secretVariables ?? false] as const;
  return cached(inputs, () => findSecrets(...inputs));
}

function findSecrets(raw: RawConfig, { own, others }: SplitConfig, secretVariables: boolean): Secrets {
  // A program may take an argument from a secret key of its own.
  const foreign = Object.values(others).flatMap((text) => textsOfConfig(String(text)));
  const holdsForeign = containsAnyOf(foreign);

  const entries = Object.entries(raw);
  const secret: RawConfig = Object.fromEntries(
    entries.filter(([key, value]) => Object.hasOwn(own, key) || textsOf(value).some(holdsForeign)),
  );
  if (secretVariables && isMap(raw.install)) {
    secret.install ??= { variables: raw.install.variables, expressions: raw.install.expressions };
  }
  // The nodes' own variables are secret without their names and addresses becoming so.
  const ofNodes = secretVariables ? Object.values(planOf(raw).nodeVariables) : [];
  const inVariables = secretVariables || "install" in secret;
  if (!Object.keys(secret).length && !ofNodes.length) return { values: [], inMessages: [], inVariables };

  const knownAnyway = new Set(plannedTexts(Object.fromEntries(entries.filter(([key]) => !(key in secret)))));
  const derived = plannedTexts(raw).filter((text) => !knownAnyway.has(text));
  const used = foreign.filter((text) => textsOf(secret).some((each) => each.includes(text)));
  // Names and addresses that only stand beside a secret stay in messages, which would say little without them.
  const whole = Object.values(secret).filter((value) => typeof value === "string");
  const hidden = [...privateTexts(secret), ...whole, ...textsOf(secret).filter(isUrl), ...used];
  hidden.push(...ofNodes.flatMap((variables) => privateTexts({ install: { variables } })));
  return {
    values: [...new Set([...textsOf([secret, ofNodes]), ...derived, ...used])].filter(Boolean),
    inMessages: [...new Set(hidden)].filter((text) => !isOrdinary(text)),
    inVariables,
  };
}

function isUnresolved(value: unknown): value is pulumi.Output<unknown> | Promise<unknown> {
  return pulumi.Output.isInstance(value) || value instanceof Promise;
}

function asSecretIf(holds: (text: string) => boolean, value: unknown): unknown {
  return textsOf(value).some(holds) ? pulumi.secret(value) : value;
}

/** A copy of the value, in which each text or number that contains a secret is a Pulumi secret. */
function markSecrets(value: unknown, holds: (text: string) => boolean): unknown {
  const mark = (child: unknown): unknown => markSecrets(child, holds);
  if (isUnresolved(value)) return pulumi.output(value as Promise<string>).apply((known) => asSecretIf(holds, known));
  if (Array.isArray(value)) return value.map(mark);
  if (isMap(value)) return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, mark(child)]));
  return asSecretIf(holds, value);
}

/** The path of the first Output or promise in a value, if it has any. */
export function firstOutputPath(value: unknown, path: string[] = []): string[] | undefined {
  if (isUnresolved(value)) return path;
  if (!isMap(value) && !Array.isArray(value)) return undefined;
  return Object.entries(value)
    .map(([key, child]) => firstOutputPath(child, [...path, key]))
    .find(Boolean);
}

/** These fields name a Kubernetes object, and the Kubernetes provider needs them in plain text. */
const IDENTITY = ["apiVersion", "kind", "metadata"];

/** A Template's parameter can put a secret into a label or an annotation. */
function markMetadata(metadata: Record<string, unknown>, holds: (text: string) => boolean): object {
  const mark = (key: string, value: unknown): unknown =>
    /^(labels|annotations)$/.test(key) ? markSecrets(value, holds) : value;
  return Object.fromEntries(Object.entries(metadata).map(([key, value]) => [key, mark(key, value)]));
}

/** Marks the secrets in the inputs of each resource under a Lab. No value changes, so our provider sees no change. */
export function keepingSecrets({ values, inMessages }: Secrets): pulumi.ResourceTransformation {
  const holds = containsAnyOf(values);
  const holdsDistinct = containsAnyOf(values.filter((text) => !isOrdinary(text)));

  return ({ type, props, opts, resource }) => {
    // The only input that we give a provider is the kubeconfig, which is secret already.
    const isProvider = type.startsWith("pulumi:providers:");
    if (!values.length || isProvider || !(resource instanceof pulumi.CustomResource)) return undefined;
    const withSecretOutputs = (keys: string[]): pulumi.CustomResourceOptions => {
      const listed = (opts as pulumi.CustomResourceOptions).additionalSecretOutputs ?? [];
      return { ...opts, additionalSecretOutputs: [...new Set([...listed, ...keys])] };
    };

    if (type === "command:remote:Command") {
      // The official plugin runs a script again when it turns secret, and replaces it when a trigger does.
      // So only the script is marked, and not for a word that it may have by chance.
      const stdin = markSecrets(props.stdin, holdsDistinct);
      if (stdin === props.stdin) return undefined;
      const echoes = isUnresolved(props.stdin) ? [] : ["stdin"];
      return { props: { ...props, stdin }, opts: withSecretOutputs([...echoes, "stdout", "stderr"]) };
    }

    const inputs = Object.fromEntries(
      Object.entries(props).map(([key, value]) => [key, IDENTITY.includes(key) ? value : markSecrets(value, holds)]),
    );
    if (isMap(props.metadata)) inputs.metadata = markMetadata(props.metadata, holdsDistinct);
    if (!type.startsWith("okd-lab:")) return { props: inputs, opts };
    // Our outputs repeat our inputs, and a resource that does not change keeps the outputs that it has in the state.
    const echoes = Object.keys(inputs).filter((key) => firstOutputPath(inputs[key]));
    const printed = "stdout" in inputs ? ["stdout", "stderr"] : [];
    return {
      props: { ...inputs, ...(inMessages.length && { secrets: pulumi.secret(inMessages) }) },
      opts: withSecretOutputs([...echoes, ...printed]),
    };
  };
}

const PLAIN_OUTPUTS = ["apiUrl", "consoleUrl", "registryUrl", "nodes", "hostsEntries", "addons", "adminUser"] as const;
type PlainProperties = Pick<Lab, (typeof PLAIN_OUTPUTS)[number]>;
type StackOutputs = { [Key in keyof PlainProperties]: Lab[Key] | pulumi.Output<Lab[Key]> };

/** A Lab's plain properties, each a secret where it holds one of the Lab's arguments. */
export function asStackOutputs(lab: PlainProperties, args: LabArgs): StackOutputs {
  const holds = containsAnyOf(secretsOfStack(args).values);
  return Object.fromEntries(PLAIN_OUTPUTS.map((key) => [key, asSecretIf(holds, lab[key])])) as StackOutputs;
}
