/** Turns handlers into a Pulumi provider. */
import type { Provider } from "@pulumi/pulumi/provider";
import { useStack } from "../common/command";
import { digest } from "../common/digest";
import { LabError } from "../common/errors";
import { randomId } from "../common/ids";
import { migrated } from "../common/migration";
import { identify } from "../common/resources";
import type { Context, Effect, Follow, Handler } from "./handler";
import { cancellation } from "./host/wait";
import { ApiError } from "./kube/api";
import { conceal, isUnknown, type Properties, reveal } from "./wire";

export type Log = (urn: string, kind: "progress" | "tell" | "warn", message: string) => Promise<void>;

/** By type token. Each handler has its own inputs, which the engine's calls do not carry as a type. */
export type Handlers = Record<string, object>;

type AnyHandler = Handler<Properties>;
type Step = Parameters<Follow>[0] & { inputs: Properties };

function differs(from: unknown, to: unknown): boolean {
  return digest(from ?? null) !== digest(to ?? null);
}

/** What each input that has changed does, by the handler's table. */
function effectsOf({ onChange }: AnyHandler, olds: Properties, news: Properties): { key: string; effect: Effect }[] {
  return Object.entries(onChange)
    .filter(([key]) => differs(olds[key], news[key]))
    .map(([key, rule]) => ({
      key,
      effect: typeof rule === "function" ? rule(olds[key], news[key], olds, news) : rule,
    }));
}

const unfollowed: Follow = (_step, progress, work) => work({ progress });

export function makeProvider(version: string, handlers: Handlers, log: Log, follow: Follow = unfollowed): Provider {
  /** The resource's handler, and what is stored of it in today's form, with its secrets in plain text. */
  const open = (urn: string, stored: Properties = {}): { handler: AnyHandler; olds: Properties } => {
    useStack(urn.split(":")[2] ?? "");
    const { type, inputs } = migrated({ ...identify(urn), inputs: reveal(stored) });
    if (!handlers[type]) throw new LabError(`This plugin has no resource of the type ${type}.`);
    return { handler: handlers[type] as AnyHandler, olds: inputs };
  };
  const runStep = <T>(
    step: Step,
    work: (context: Context) => Promise<T>,
    exists: Context["exists"] = () => undefined,
  ): Promise<T> => {
    const { urn } = step;
    const logAs =
      (kind: Parameters<Log>[1]) =>
      (message: string): void =>
        void log(urn, kind, message);
    return follow({ ...step, inputs: reveal(step.inputs) }, logAs("progress"), (followed) =>
      work({ ...followed, name: identify(urn).name, tell: logAs("tell"), warn: logAs("warn"), exists }),
    );
  };
  const stateOf = (handler: AnyHandler, arrived: Properties, more: object = {}): Properties =>
    conceal({ ...reveal(arrived), ...more }, arrived, handler.secrets);
  /** A failure after `exists` records the resource as half made, with these inputs and no outputs. */
  const changing = async <T>(step: Step, work: (context: Context) => Promise<T>): Promise<T> => {
    const { urn, inputs } = step;
    let halfMade: { id: string; properties: Properties } | undefined;
    const exists: Context["exists"] = (id = randomId(), more = {}) => {
      halfMade = { id, properties: stateOf(open(urn).handler, inputs, more) };
    };
    return runStep(step, work, exists).catch((error: Error) => {
      if (!halfMade) throw error;
      // Every step that is cancelled throws the same error, so each needs its own copy.
      const own = error instanceof LabError ? new LabError(error.message) : error;
      throw Object.assign(own, halfMade, { reasons: [error.message] });
    });
  };

  return {
    version,
    cancel: async () => cancellation.abort(new LabError("Cancelled. The next run carries on from here.")),

    async check(urn, stored: Properties, news: Properties) {
      const { handler, olds } = open(urn, stored);
      // There are no old inputs for a new resource, nor for one that the user has asked to replace.
      const isNew = !Object.keys(stored).length;
      if (isNew) await handler.checkNew?.(reveal(news));
      const effects = isNew ? [] : effectsOf(handler, olds, reveal(news));
      const refusals = effects.flatMap(({ effect }) => (Array.isArray(effect) ? effect : []));
      // The engine takes only the reason. The loss is for `lab diff`.
      return { inputs: news, failures: refusals.map((refusal) => ({ property: "", ...refusal })) };
    },

    async diff(_id, urn, stored: Properties, arrived: Properties) {
      const { handler, olds } = open(urn, stored);
      const news = reveal(arrived);
      const effects = effectsOf(handler, olds, news);
      const replaces = effects.filter(({ effect }) => effect === "replace").map(({ key }) => key);
      if (replaces.length || effects.some(({ effect }) => effect === "update")) {
        return { changes: true, replaces, deleteBeforeReplace: handler.deleteBeforeReplace };
      }
      const amiss = isUnknown(news) ? undefined : await handler.inspect?.(news);
      if (amiss) await log(urn, "tell", amiss);
      return { changes: amiss !== undefined };
    },

    async create(urn, inputs: Properties) {
      const { handler } = open(urn);
      if (reveal(inputs).inPack) return { id: randomId(), outs: stateOf(handler, inputs) };
      const made = await changing({ urn, op: "create", inputs }, async (context) =>
        handler.create(reveal(inputs), context),
      );
      return { id: made?.id ?? randomId(), outs: stateOf(handler, inputs, made?.outputs) };
    },

    async update(id, urn, stored: Properties, news: Properties) {
      const { handler, olds } = open(urn, stored);
      const outputs = await changing({ urn, op: "update", inputs: news }, async (context) => {
        if (handler.update) return handler.update(id, olds, reveal(news), context);
        return (await handler.create(reveal(news), context))?.outputs;
      });
      return { outs: stateOf(handler, news, outputs ?? {}) };
    },

    async read(id, urn, stored: Properties) {
      const { handler, olds } = open(urn, stored);
      // A failure would end the run before it could bring the API back.
      const keepUnasked = async (error: unknown): Promise<Properties> => {
        if (!(error instanceof ApiError)) throw error;
        await log(urn, "warn", `This was not refreshed, since ${error.message}`);
        return {};
      };
      const drift = handler.read ? await handler.read(id, olds).catch(keepUnasked) : {};
      if (!drift) return { id: "", props: {} };
      if (!Object.entries(drift).some(([key, value]) => differs(olds[key], value))) return { id, props: stored };
      const props = stateOf(handler, stored, drift);
      return { id, props, inputs: props };
    },

    async delete(id, urn, stored: Properties) {
      const { handler, olds } = open(urn, stored);
      await runStep({ urn, op: "delete", inputs: olds }, async (context) => handler.delete?.(id, olds, context));
    },
  };
}
