/**
 * Serves as every provider while `lab diff` runs. It passes `check` and `diff` to the real handlers, and answers
 * `create` with placeholders, so nothing is built. For other providers' resources the engine compares the inputs itself.
 */
import type { Provider } from "@pulumi/pulumi/provider";
import { randomId } from "../../common/ids";
import { identify, type Keys } from "../../common/resources";
import { type Handlers, type Log, makeProvider } from "../../provider/provider";
import { offlineHandlers } from "../../provider/resources";
import { serve } from "../../provider/serve";
import { command } from "../setup/command/command";
import { REFUSAL } from "./steps";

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
  "okd-lab:index:Power": { readySince: "2000-01-01T00:00:00Z" },
  "okd-lab:index:Script": printed,
  // The ref may be version 0.1.0, which has this type.
  "okd-lab:index:Command": printed,
  "command:remote:Command": printed,
};

function pretending(version: string, real: Handlers, log: Log): Provider {
  const provider = makeProvider(version, real, log);
  const ours = (urn: string): boolean => identify(urn).type in real;
  return {
    version,
    // A failed check would end the preview, and hide every other change.
    async check(urn, olds, news) {
      const checked = ours(urn) ? await provider.check?.(urn, olds, news) : undefined;
      for (const refusal of checked?.failures ?? []) await log(urn, "warn", REFUSAL + JSON.stringify(refusal));
      return { inputs: news };
    },
    diff: async (id, urn, olds, news) => (ours(urn) && (await provider.diff?.(id, urn, olds, news))) || {},
    create: async (urn, inputs) => ({ id: randomId(), outs: { ...inputs, ...OUTPUTS[identify(urn).type] } }),
  };
}

serve("0.0.0", { ...offlineHandlers, "command:remote:Command": command }, pretending);
