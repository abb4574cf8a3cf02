/** Keeps the stack's secrets out of all that a provider says. A Lab lists them in each resource's input `secrets`. */
import type { Provider } from "@pulumi/pulumi/provider";
import { LabError } from "../common/errors";
import { isMap, textsOf } from "../common/leaves";
import { hideSecrets, rememberSecrets } from "../common/redact";
import { reveal } from "./wire";

/** The SDK sends an error's message and its reasons to the engine, and prints its stack unless that is empty. */
function withoutSecrets(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  // A DOMException's message cannot be assigned to.
  Object.defineProperty(error, "message", { value: hideSecrets(error.message) });
  error.stack = error instanceof LabError ? "" : hideSecrets(error.stack ?? "");
  if ("reasons" in error) error.reasons = textsOf(error.reasons).map(hideSecrets);
  return error;
}

function guarded<Args extends unknown[], Result>(call: ((...args: Args) => Promise<Result>) | undefined): typeof call {
  if (!call) return undefined;
  return async (...args) => {
    for (const { secrets } of args.filter(isMap)) rememberSecrets(textsOf(reveal({ secrets })));
    try {
      return await call(...args);
    } catch (error) {
      throw withoutSecrets(error);
    }
  };
}

export function hidingSecrets(provider: Provider): Provider {
  const check = guarded(provider.check);
  return {
    ...provider,
    check:
      check &&
      (async (urn, olds, news) => {
        const { inputs, failures } = await check(urn, olds, news);
        return { inputs, failures: failures?.map((failure) => ({ ...failure, reason: hideSecrets(failure.reason) })) };
      }),
    diff: guarded(provider.diff),
    create: guarded(provider.create),
    read: guarded(provider.read),
    update: guarded(provider.update),
    delete: guarded(provider.delete),
  };
}
