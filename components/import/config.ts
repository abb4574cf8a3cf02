/** The draft as a stack's config, checked as `plan` checks it. */
import { ConfigError, type Problem } from "../../common/errors";
import { type Leaf, leavesOf, mapLeaves, type Path } from "../../common/leaves";
import { formatMiB } from "../../common/size";
import type { RawConfig } from "../config/schema";
import { readStackFile } from "../config/stack-file";
import { blueprint } from "../distributions";
import type { Blueprint } from "../distributions/distribution";
import { type Draft, type Drop, dropParts, GROUP_NAME } from "./draft";
import { filesInUse } from "./files";
import type { Variables } from "./inventory/model";
import { hasTemplate } from "./jinja";
import { addressesFor } from "./network";
import type { Secrets } from "./secrets";
import { stackText } from "./stack-text";

export interface Settings {
  range: string;
  adminUser?: string;
  components: string[];
  files: Record<string, string>;
  nfs: unknown;
  secrets: Secrets;
}

/** What stands in the file in a secret's place. `path` starts at a config key. */
export type Conceal = (text: string, path: Path) => unknown;

function withoutEmpty(settings: RawConfig): RawConfig {
  const isEmpty = (value: unknown): boolean => typeof value === "object" && !Object.keys(value ?? {}).length;
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined && !isEmpty(value)));
}

export function configOf(draft: Draft, settings: Settings, conceal: Conceal): RawConfig {
  const { range, adminUser, components, files, nfs, secrets } = settings;
  const concealed = (scope: Variables, place: Path, wanted: (value: unknown) => boolean): Variables => {
    const change = (leaf: Leaf): unknown =>
      secrets.has(leaf, scope) ? conceal(String(leaf.value), [...place, ...leaf.path]) : leaf.value;
    return mapLeaves(
      Object.fromEntries(Object.entries(scope).filter(([, value]) => wanted(value))),
      change,
    ) as Variables;
  };
  const addresses = addressesFor(
    draft.nodes.map(({ name }) => name),
    range,
  );
  const nodes = draft.nodes.map(({ name, role, size, disks, variables }, index) => [
    name,
    withoutEmpty({
      role,
      address: addresses[index],
      ...(role === "lb" ? { cpus: 1, memory: "1GiB" } : size),
      disks: Array.from({ length: disks }, () => "50GiB"),
      variables: concealed(variables, ["nodes", name, "variables"], () => true),
    }),
  ]);
  return withoutEmpty({
    domain: draft.domain,
    network: { cidr: range },
    nodes: Object.fromEntries(nodes),
    adminUser,
    addons: withoutEmpty({ nfs }),
    install: withoutEmpty({
      components,
      files: filesInUse(draft, files),
      variables: concealed(draft.shared, ["install", "variables"], (value) => !hasTemplate(value)),
      expressions: concealed(draft.shared, ["install", "expressions"], hasTemplate),
    }),
  });
}

/** As long as the real ciphertext, since the config's size has a limit. */
const standIn: Conceal = (text) => ({
  secure: `v1:${"A".repeat(16)}:${Buffer.alloc(Buffer.byteLength(text) + 16).toString("base64")}`,
});

/** The variable that a problem is about, if it is about one. */
function dropFor({ key, message }: Problem, draft: Draft): [Variables, Drop] | undefined {
  const [, node, rest] = /^(?:install\.(?:variables|expressions)|nodes\.([^.]+)\.variables)\.(.+)$/s.exec(key) ?? [];
  const scope = node ? draft.nodes.find(({ name }) => name === node)?.variables : draft.shared;
  if (!rest || !scope || rest === GROUP_NAME) return undefined;
  const leaf = leavesOf(scope).find(({ path }) => `${path.join(".")}.`.startsWith(`${rest}.`));
  const path = leaf?.path.slice(0, rest.split(".").length) ?? [rest];
  if (!Object.hasOwn(scope, path[0] ?? "")) return undefined;
  return [scope, { path, reason: `The lab refuses it: it ${message.replace(/^on line \d+ /, "")}` }];
}

const WHERE = "The stack file for this inventory";

/** Drops the variables that `check` refuses, with its reasons, until it accepts the rest. */
function accepted(draft: Draft, check: () => Blueprint, afterDrops: () => void): Blueprint {
  for (;;) {
    try {
      return check();
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      const drops = error.problems.map((problem) => dropFor(problem, draft)).filter((found) => found !== undefined);
      if (!drops.length) throw error;
      for (const scope of new Set(drops.map(([each]) => each))) {
        const own = drops.filter(([each]) => each === scope).map(([, drop]) => drop);
        dropParts(scope, own, draft.notes);
      }
      afterDrops();
    }
  }
}

/** Checks the config as `up` will see it, with the real secrets, and gives each node the size that its pods need. */
export function checkValues(draft: Draft, settings: Settings, afterDrops: () => void): void {
  const check = (): Blueprint =>
    blueprint({ ...configOf(draft, settings, (text) => text), allowUndersized: true }, WHERE);
  const { plan, distribution } = accepted(draft, check, afterDrops);
  for (const planned of plan.nodes) {
    const size = distribution.rules.raisedSize?.(plan, planned)?.size;
    const node = draft.nodes.find(({ name }) => name === planned.name);
    if (node && size) node.size = { cpus: size.cpus, memory: formatMiB(size.memoryMiB) };
  }
}

/** Checks the file's text as `plan` will. */
export function checkText(draft: Draft, settings: Settings, afterDrops: () => void): Blueprint {
  const check = (): Blueprint => {
    const { raw, problems } = readStackFile(stackText(configOf(draft, settings, standIn), []), WHERE);
    return blueprint(raw, WHERE, problems);
  };
  return accepted(draft, check, afterDrops);
}
