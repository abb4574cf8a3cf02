/**
 * Keeps secret whatever Pulumi holds as a secret. A Lab's arguments are plain values, since they decide which resources
 * exist, and so Pulumi cannot follow them. We find them again in the inputs of each resource that the Lab makes.
 */
import * as pulumi from "@pulumi/pulumi";
import { isUrl } from "../common/artefact";
import { isMap } from "../common/is-map";
import { textsOf } from "../common/leaves";
import { finder, isOrdinary } from "../common/spellings";
import type { Lab, LabArgs } from "../package";
import { privateTexts } from "./config/harmless";
import { parseConfig } from "./config/parse";
import { makePlan } from "./config/plan";
import type { RawConfig } from "./config/schema";
import { splitConfig } from "./config/stack-file";

export interface Secrets {
  /** The secret values, and those that the plan derives from them, such as the addresses in a secret range. */
  values: string[];
  /** Those that no message may repeat. Pulumi itself hides only the exact text that was encrypted. */
  inMessages: string[];
  /** Whether the inventory's variables are secret as a whole. */
  inVariables: boolean;
}

/** The SDK leaves this out of its types. Unlike the environment, it also answers in an inline Automation API program. */
const { isConfigSecret } = pulumi.runtime as unknown as { isConfigSecret(key: string): boolean };

/** Pulumi hands a map or a list over as JSON text. */
function textsOfConfig(text: string): string[] {
  try {
    return /^\s*[[{]/.test(text) ? textsOf(JSON.parse(text)) : [text];
  } catch {
    return [text];
  }
}

function holding(values: string[]): (text: string) => boolean {
  const [exact, find] = [new Set(values), finder(values)];
  return (text) => exact.has(text) || find(text).length > 0;
}

function plannedTexts(raw: RawConfig): string[] {
  return textsOf(makePlan(parseConfig(raw).config, {}));
}

/** What is secret in these arguments. Pulumi says only which top-level keys hold a secret, so all under such a key counts. */
export function secretsOfStack(raw: RawConfig, secretVariables = false): Secrets {
  const held = Object.entries(pulumi.runtime.allConfig()).filter(([key]) => isConfigSecret(key));
  const { own, others } = splitConfig(Object.fromEntries(held), pulumi.getProject());
  const ownKeys = Object.keys(own);
  // A program may take an argument from a secret key of its own.
  const foreign = Object.values(others).flatMap((text) => textsOfConfig(String(text)));
  const holdsForeign = holding(foreign);

  // The password is an Output from the start, which Pulumi follows.
  const entries = Object.entries(raw).filter(([key]) => key !== "adminPassword");
  const secret: RawConfig = Object.fromEntries(
    entries.filter(([key, value]) => ownKeys.includes(key) || textsOf(value).some(holdsForeign)),
  );
  if (secretVariables && isMap(raw.install)) secret.install ??= { variables: raw.install.variables };
  const inVariables = secretVariables || "install" in secret;
  if (!Object.keys(secret).length) return { values: [], inMessages: [], inVariables };

  const knownAnyway = new Set(plannedTexts(Object.fromEntries(entries.filter(([key]) => !(key in secret)))));
  const derived = plannedTexts(Object.fromEntries(entries)).filter((text) => !knownAnyway.has(text));
  const used = foreign.filter((text) => textsOf(secret).some((each) => each.includes(text)));
  // Names and addresses that only stand beside a secret stay in messages, which would say little without them.
  const whole = Object.values(secret).filter((value) => typeof value === "string");
  const hidden = [...privateTexts(secret), ...whole, ...textsOf(secret).filter(isUrl), ...used];
  return {
    values: [...new Set([...textsOf(secret), ...derived, ...used])].filter(Boolean),
    inMessages: [...new Set(hidden)].filter((text) => !isOrdinary(text)),
    inVariables,
  };
}

/** Whether a value is not there yet. */
export function isLater(value: unknown): value is pulumi.Output<unknown> | Promise<unknown> {
  return pulumi.Output.isInstance(value) || value instanceof Promise;
}

/** The value, with each text or number in it that holds a secret made one. */
function marked(value: unknown, holds: (text: string) => boolean): unknown {
  if (isLater(value)) {
    return pulumi
      .output(value as pulumi.Input<string>)
      .apply((known: unknown) => (textsOf(known).some(holds) ? pulumi.secret(known) : known));
  }
  if (Array.isArray(value)) return value.map((child) => marked(child, holds));
  if (isMap(value)) return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, marked(child, holds)]));
  return textsOf(value).some(holds) ? pulumi.secret(value) : value;
}

function hasOutput(value: unknown): boolean {
  return isLater(value) || ((isMap(value) || Array.isArray(value)) && Object.values(value).some(hasOutput));
}

/** What names a Kubernetes object is ours, and its provider reads it as plain text. */
const IDENTITY = ["apiVersion", "kind", "metadata"];

/** For every resource under a Lab. It changes no value, so our provider sees no change in an input that turns secret. */
export function keepingSecrets({ values, inMessages }: Secrets): pulumi.ResourceTransformation {
  const holds = holding(values);
  const holdsDistinct = holding(values.filter((text) => !isOrdinary(text)));

  return ({ type, props, opts, resource }) => {
    // A provider's one input of ours, the kubeconfig, is secret already.
    const isProvider = type.startsWith("pulumi:providers:");
    if (!values.length || isProvider || !(resource instanceof pulumi.CustomResource)) return undefined;
    const withSecretOutputs = (keys: string[]): pulumi.CustomResourceOptions => {
      const listed = (opts as pulumi.CustomResourceOptions).additionalSecretOutputs ?? [];
      return { ...opts, additionalSecretOutputs: [...new Set([...listed, ...keys])] };
    };

    if (type === "command:remote:Command") {
      // The official plugin runs a script again when it turns secret, and replaces it when a trigger does.
      // So only the script is marked, and not for a word that it may have by chance.
      const stdin = marked(props.stdin, holdsDistinct);
      if (stdin === props.stdin) return undefined;
      const echoes = isLater(props.stdin) ? [] : ["stdin"];
      return { props: { ...props, stdin }, opts: withSecretOutputs([...echoes, "stdout", "stderr"]) };
    }

    const inputs = Object.fromEntries(
      Object.entries(props).map(([key, value]) => [key, IDENTITY.includes(key) ? value : marked(value, holds)]),
    );
    if (!type.startsWith("okd-lab:")) return { props: inputs, opts };
    // Our outputs repeat our inputs, and a resource that does not change keeps the outputs that it has in the state.
    const echoes = Object.keys(inputs).filter((key) => hasOutput(inputs[key]));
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
  const { secretVariables, ...raw } = args;
  const holds = holding(secretsOfStack(raw, secretVariables).values);
  const output = (value: unknown): unknown => (textsOf(value).some(holds) ? pulumi.secret(value) : value);
  return Object.fromEntries(PLAIN_OUTPUTS.map((key) => [key, output(lab[key])])) as StackOutputs;
}
