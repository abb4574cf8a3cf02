/**
 * Serves as every provider while `lab diff` runs. It passes `check` and `diff` to the real handlers, and answers
 * `create` with placeholders, so nothing is built. For other providers' resources the engine compares the inputs itself.
 * Their functions and components could reach anything, so each gets an empty answer, and the result names it.
 */
import { ComponentResource } from "@pulumi/pulumi";
import type { Provider } from "@pulumi/pulumi/provider";
import { randomId } from "../../common/ids";
import { identify, type Keys } from "../../common/resources";
import { readDocuments } from "../../components/manifests/documents";
import { type Handlers, type Log, makeProvider } from "../../provider/provider";
import { offlineHandlers } from "../../provider/resources";
import { serve } from "../../provider/serve";
import { command } from "../setup/command/command";
import { NOT_RUN, REFUSAL } from "./steps";

const keys: Keys = {
  privateKey: "private",
  publicKey: "public",
  hostPrivateKey: "host-private",
  hostPublicKey: "host-public",
  password: "password",
  // The fewest rounds that bcrypt allows.
  salt: `$2b$04$${".".repeat(22)}`,
};

const printed = { stdout: "-----BEGIN NOTHING-----\n-----END NOTHING-----\n".repeat(3), stderr: "" };

const OUTPUTS: Record<string, object> = {
  "okd-lab:index:Credentials": keys,
  "okd-lab:index:Logins": { generated: {} },
  "okd-lab:index:Power": { readySince: "2000-01-01T00:00:00Z" },
  "okd-lab:index:Script": printed,
  // The ref may be version 0.1.0, which has this type.
  "okd-lab:index:Command": printed,
  "command:remote:Command": printed,
};

function decodeYaml({ text }: { text: string }): unknown[] {
  return readDocuments(text).map(({ content }) => content);
}

function pretending(version: string, real: Handlers, log: Log): Provider {
  const provider = makeProvider(version, real, log);
  const ours = (urn: string): boolean => identify(urn).type in real;
  const skip = (token: string): Promise<void> => log("", "warn", NOT_RUN + token);
  return {
    version,
    // A failed check would end the preview, and hide every other change.
    async check(urn, olds, news) {
      const checked = ours(urn) ? await provider.check?.(urn, olds, news) : undefined;
      for (const refusal of checked?.failures ?? []) await log(urn, "warn", REFUSAL + JSON.stringify(refusal));
      return { inputs: news };
    },
    diff: async (id, urn, olds, news) => (ours(urn) && (await provider.diff?.(id, urn, olds, news))) || {},
    read: async (id, _urn, props) => ({ id, props }),
    async invoke(token, inputs) {
      // The SDK's ConfigFile and ConfigGroup call this one, which only parses.
      if (token === "kubernetes:yaml:decode") return { outputs: { result: decodeYaml(inputs) } };
      await skip(token);
      // The Kubernetes provider's other functions give a list of objects too.
      return { outputs: token.startsWith("kubernetes:") ? { result: [] } : {} };
    },
    call: (token) => skip(token).then(() => ({ outputs: {} })),
    async construct(name, type, _inputs, options) {
      await skip(type);
      return { urn: new ComponentResource(type, name, {}, options).urn, state: {} };
    },
    create: async (urn, inputs) => ({ id: randomId(), outs: { ...inputs, ...OUTPUTS[identify(urn).type] } }),
  };
}

serve("0.0.0", { ...offlineHandlers, "command:remote:Command": command }, pretending);
