/** Values as the engine sends them, with secrets still wrapped. */
import { specialSecretSig, specialSigKey, unknownValue, unwrapRpcSecret } from "@pulumi/pulumi/runtime/rpc";

export type Properties = Record<string, unknown>;

/** True in a preview, for a value that is, or holds, one that another resource has yet to give. */
export function isUnknown(value: unknown): boolean {
  return JSON.stringify(value ?? null).includes(unknownValue);
}

export function reveal(properties: Properties): Properties {
  return JSON.parse(JSON.stringify(properties), (_key, value: unknown) => unwrapRpcSecret(value)) as Properties;
}

/** Wraps each property that is listed, or that held a secret when it arrived. */
export function conceal(properties: object, arrived: Properties, listed: string[] = []): Properties {
  const concealed = JSON.parse(JSON.stringify(properties)) as Properties;
  for (const [key, value] of Object.entries(concealed)) {
    const isSecret = listed.includes(key) || JSON.stringify(arrived[key] ?? "").includes(specialSecretSig);
    if (isSecret) concealed[key] = { [specialSigKey]: specialSecretSig, value };
  }
  return concealed;
}
