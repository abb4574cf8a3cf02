/** Turns handlers into a Pulumi provider. */
import type { Provider } from "@pulumi/pulumi/provider";
import { useStack } from "../common/command";
import { digest } from "../common/digest";
import { LabError } from "../common/errors";
import { type Context, type Handler, needsRebuild, type Refusal } from "./handler";
import { cancellation } from "./host/wait";
import { conceal, isUnknown, type Properties, reveal } from "./wire";

export type Log = (urn: string, kind: "progress" | "tell" | "warn", message: string) => Promise<void>;

/** By type token. Each handler has its own inputs, which the engine's calls do not carry as a type. */
export type Handlers = Record<string, object>;

function changed(keys: string[], olds: Properties, news: Properties): string[] {
  return keys.filter((key) => digest(olds[key] ?? null) !== digest(news[key] ?? null));
}

function refusals(handler: Handler<Properties>, olds: Properties, news: Properties): Refusal[] {
  // There are no old inputs for a new resource, nor for one that the user has asked to replace.
  if (!Object.keys(olds).length) return [];
  const fixed = changed(Object.keys(handler.fixed ?? {}), olds, news)
    .filter((key) => !isUnknown(news[key]))
    .map((key) => needsRebuild(handler.fixed?.[key] ?? key, olds[key], news[key]));
  const own = handler.refusals?.(olds, news) ?? [];
  return [...fixed, ...own.map((each) => (typeof each === "string" ? { reason: each } : each))];
}

function stackOf(urn: string): string {
  return urn.split(":")[2] ?? "";
}

/** Readies an expected error for the user. The SDK prints the stack trace of whatever it catches. */
async function explained<T>(urn: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof LabError)) throw error;
    throw Object.assign(new LabError(error.message), { stack: "" });
  }
}

/** A URN's last two parts. */
export function identify(urn: string): { type: string; name: string } {
  const [, , types = "", ...name] = urn.split("::");
  return { type: types.split("$").at(-1) ?? "", name: name.join("::") };
}

export function makeProvider(version: string, handlers: Handlers, log: Log): Provider {
  const handlerOf = (urn: string): Handler<Properties> => {
    useStack(stackOf(urn));
    const { type } = identify(urn);
    if (!handlers[type]) throw new LabError(`This plugin has no resource of the type ${type}.`);
    return handlers[type] as Handler<Properties>;
  };
  const contextOf = (urn: string, exists: Context["exists"] = () => undefined): Context => ({
    name: identify(urn).name,
    progress: (message) => log(urn, "progress", message),
    tell: (message) => log(urn, "tell", message),
    warn: (message) => log(urn, "warn", message),
    exists,
  });
  const state = (urn: string, arrived: Properties, more: object = {}): Properties =>
    conceal({ ...reveal(arrived), ...more }, arrived, handlerOf(urn).secrets);
  /** A failure after `exists` records the resource as half made, with these inputs and no outputs. */
  const changing = async <T>(urn: string, inputs: Properties, work: (context: Context) => Promise<T>): Promise<T> => {
    let halfMade: { id: string; properties: Properties } | undefined;
    const exists: Context["exists"] = (id, unchanged) => {
      halfMade = { id, properties: state(urn, inputs, unchanged) };
    };
    return explained(urn, () => work(contextOf(urn, exists))).catch((error: Error) => {
      throw halfMade ? Object.assign(error, halfMade, { reasons: [error.message] }) : error;
    });
  };

  return {
    version,
    cancel: async () => cancellation.abort(new LabError("Cancelled. The next run carries on from here.")),

    async check(urn, olds: Properties, news: Properties) {
      if (!Object.keys(olds).length) await explained(urn, async () => handlerOf(urn).checkNew?.(reveal(news)));
      const refused = refusals(handlerOf(urn), reveal(olds), reveal(news));
      return {
        inputs: { ...news, ...handlerOf(urn).remember?.(olds, news) },
        // The engine takes only the reason. The loss is for `lab diff`.
        failures: refused.map(({ reason, loss }) => ({ property: "", reason: reason, loss })),
      };
    },

    async diff(_id, urn, olds: Properties, news: Properties) {
      const { replacedBy, updatedBy, compare, deleteBeforeReplace } = handlerOf(urn);
      const [before, after] = [reveal(olds), reveal(news)];
      const more = compare?.(before, after);
      const replaces = [...changed(replacedBy, before, after), ...(more?.replaces ?? [])];
      const updates = [...changed(updatedBy, before, after), ...(more?.updates ?? [])];
      return { changes: replaces.length + updates.length > 0, replaces, deleteBeforeReplace };
    },

    async create(urn, inputs: Properties) {
      const { id, outputs } = await changing(urn, inputs, (context) => handlerOf(urn).create(reveal(inputs), context));
      return { id, outs: state(urn, inputs, outputs) };
    },

    async update(id, urn, olds: Properties, news: Properties) {
      const handler = handlerOf(urn);
      const outputs = await changing(urn, news, async (context) =>
        handler.update
          ? handler.update(id, reveal(olds), reveal(news), context)
          : (await handler.create(reveal(news), context)).outputs,
      );
      return { outs: state(urn, news, outputs ?? {}) };
    },

    async read(id, urn, stored: Properties) {
      const handler = handlerOf(urn);
      if (!handler.read) return { id, props: stored };
      const drift = await explained(urn, async () => handler.read?.(id, reveal(stored)));
      if (!drift) return { id: "", props: {} };
      const props = state(urn, stored, drift);
      return changed(Object.keys(drift), reveal(stored), drift).length
        ? { id, props, inputs: props }
        : { id, props: stored };
    },

    delete: (id, urn, stored: Properties) =>
      explained(urn, async () => handlerOf(urn).delete?.(id, reveal(stored), contextOf(urn))),
  };
}
